// What all pages have in common.

import { expect, type Locator, type Page } from '@playwright/test';

type Scope = Page | Locator;

/** Loads a page from the server, waits until it is hydrated, and returns its HTTP status. */
export async function visit(page: Page, path: string): Promise<number | undefined> {
  const response = await page.goto(path);
  await expect(page.locator('[data-hydrated]')).toBeAttached();
  return response?.status();
}

export function reload(page: Page): Promise<number | undefined> {
  return visit(page, page.url());
}

export function heading(page: Page): Locator {
  return page.getByRole('heading', { level: 1 });
}

export function button(scope: Scope, name: string): Locator {
  return scope.getByRole('button', { name, exact: true });
}

export function field(scope: Scope, label: string): Locator {
  return scope.getByLabel(label, { exact: true });
}

export function section(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true });
}

export function row(scope: Scope, text: string): Locator {
  return scope.getByRole('listitem').filter({ hasText: text });
}

/** The status beside the heading of an agent or an approval. */
export function statusBadge(page: Page): Locator {
  return page.locator('h1 + * > .badge').first();
}

/** The value beside `name` in a list of fields or of changes. */
export function property(scope: Scope, name: string): Locator {
  return scope.locator(`dt:text-is("${name}") + dd`);
}

/** The message at the foot of the screen. */
export function toast(page: Page): Locator {
  return page.getByRole('status');
}

export async function goToSection(page: Page, name: string): Promise<void> {
  await page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name, exact: true }).click();
  await expect(heading(page)).toHaveText(name);
}

/** Follows the link that contains `title`, to the page that it heads. */
export async function follow(page: Page, title: string): Promise<void> {
  await page.getByRole('main').getByRole('link', { name: title }).click();
  await expect(heading(page)).toHaveText(title);
}

/** Opens a folded form. */
export async function unfold(page: Page, label: string): Promise<void> {
  await page.locator('summary').getByText(label, { exact: true }).click();
}

/** Types into the fields with these labels, and presses the button. */
export async function submit(scope: Scope, verb: string, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields)) await field(scope, label).fill(value);
  await button(scope, verb).click();
}

export async function choose(scope: Scope, label: string, option: string): Promise<void> {
  await field(scope, label).selectOption({ label: option });
}

/** Chooses in a picker that saves at once, and waits until the page has been drawn again from the saved data. */
export async function pick(page: Page, label: string, option: string): Promise<void> {
  await choose(page, label, option);
  // Choosing sets only the property; the attribute comes from the data.
  await expect(field(page, label).locator('option[selected]')).toHaveText(option);
}

/** Narrows the list that is open, and takes the option that starts with `option`. */
export async function find(page: Page, typed: string, option: string = typed): Promise<void> {
  await expect(page.getByRole('combobox', { name: 'Type to narrow' })).toBeFocused();
  await page.keyboard.type(typed);
  await expect(page.getByRole('listbox').getByRole('option', { selected: true })).toContainText(option);
  await page.keyboard.press('Enter');
}

export function chosen(scope: Scope, label: string): Locator {
  return field(scope, label).locator('option:checked');
}

/** Answers the open dialog. */
export async function answer(page: Page, verb: string): Promise<void> {
  await button(page.getByRole('dialog'), verb).click();
  await expect(page.getByRole('dialog')).toBeHidden();
}

export function submitSignIn(page: Page, email: string, password: string): Promise<void> {
  return submit(page, 'Sign in', { Email: email, Password: password });
}
