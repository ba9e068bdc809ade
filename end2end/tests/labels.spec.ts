import { expectAccessible } from '../support/accessibility';
import { call, holdBack, loseNextReply } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, dialog, field, fromMenu, goToSection, question, row, submit } from '../support/pages';

test('a label is added, changed and deleted, and a colleague sees each step with her own count', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await goToSection(olivia, 'Labels');
  await goToSection(maya, 'Labels');
  await submit(olivia, 'Add label', { 'New label': 'Vendor' });
  await expect(row(maya, 'Vendor')).toContainText('0 tasks');
  await expect(field(olivia, 'New label')).toHaveValue('');
  await expect(button(maya, 'Actions for Vendor')).toBeHidden();

  const labels = await call<{ id: string; name: string }[]>(olivia, 'GET', '~/labels');
  const labelIds = labels.filter(({ name }) => name === 'Vendor').map(({ id }) => id);
  await call(maya, 'POST', '~/issues', { title: 'Replace the caterer', visibility: 'private', labelIds });
  await call(maya, 'POST', '~/issues', { title: 'Renew the lease', status: 'todo', labelIds });
  await expect(row(maya, 'Vendor').getByRole('link')).toHaveText('2 tasks');
  await expect(row(olivia, 'Vendor').getByRole('link')).toHaveText('1 task');

  await test.step('a name that is taken, and a colour that is none, are explained', async () => {
    await fromMenu(olivia, 'Actions for Vendor', 'Edit label');
    const form = dialog(olivia, 'Edit label');
    await submit(form, 'Save', { Name: ' BUG' });
    await expect(form.getByRole('alert')).toContainText('already a label called Bug');
    await submit(form, 'Save', { Name: 'Supplier', Colour: 'teal' });
    await expect(form.getByRole('alert')).toContainText('hex digits');
    await button(form, 'Teal').click();
    await expectAccessible(olivia, 'a label’s form', 'dark', 390);
    await expectAccessible(olivia, 'a label’s form', 'light', 1280);
    await button(form, 'Save').click();
    await expect(form).toBeHidden();
    expect(await call(maya, 'GET', '~/labels')).toContainEqual(expect.objectContaining({ name: 'Supplier', color: '#12a594' }));
  });

  await row(maya, 'Supplier').getByRole('link').click();
  const tasks = maya.getByRole('main').locator('li > a[href^="/issues/"]');
  await expect(tasks).toHaveCount(2);
  await goToSection(maya, 'Labels');

  await fromMenu(olivia, 'Actions for Supplier', 'Delete label');
  await expect(question(olivia)).toContainText('It is on 1 task that you can read');
  await answer(olivia, 'Delete');
  await expect(row(olivia, 'Supplier')).toBeHidden();
  await expect(row(maya, 'Supplier')).toBeHidden();
  await goToSection(maya, 'Activity');
  await expect(row(maya, 'deleted a label')).toBeVisible();
});

test('adding labels outlasts a lost reply and a slow link', async ({ signIn }) => {
  const maya = await signIn('maya');
  await goToSection(maya, 'Labels');
  await loseNextReply(maya, 'create_label');
  await submit(maya, 'Add label', { 'New label': 'Vendor' });
  await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
  await button(maya, 'Add label').click();
  await expect(field(maya, 'New label')).toHaveValue('');
  await expect(row(maya, 'Vendor')).toHaveCount(1);

  const release = await holdBack(maya, 'create_label');
  await submit(maya, 'Add label', { 'New label': 'Travel' });
  await field(maya, 'New label').fill('Train');
  release();
  await expect(row(maya, 'Travel')).toBeVisible();
  await expect(button(maya, 'Add label')).toHaveAttribute('aria-busy', 'false');
  await expect(field(maya, 'New label')).toHaveValue('Train');
});
