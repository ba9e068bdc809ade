// A task's attachments, and pasted images.

import { expect, type Download, type Locator, type Page } from '@playwright/test';

import { field, row, section } from './pages';

export function attachments(page: Page): Locator {
  return section(page, 'Attachments').getByRole('listitem');
}

/** Returns the link to the new attachment. */
export async function attach(page: Page, name: string, mimeType: string, text: string): Promise<Locator> {
  await field(page, 'Attach files').setInputFiles({ name, mimeType, buffer: Buffer.from(text) });
  const link = row(section(page, 'Attachments'), name).getByRole('link');
  await expect(link).toHaveText(name);
  return link;
}

export async function download(link: Locator): Promise<Download> {
  const [file] = await Promise.all([link.page().waitForEvent('download'), link.click()]);
  return file;
}

/** Pastes a square PNG that is `size` pixels wide. */
export async function pasteImage(area: Locator, name: string, size: number): Promise<void> {
  await area.evaluate(
    async (element, image) => {
      const canvas = new OffscreenCanvas(image.size, image.size);
      canvas.getContext('2d')?.fillRect(0, 0, image.size, image.size);
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([await canvas.convertToBlob()], image.name, { type: 'image/png' }));
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
    },
    { name, size },
  );
}
