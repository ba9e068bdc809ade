import { loseNextReply } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, dialog, field, fromMenu, reload, section, submit, visit } from '../support/pages';

test('a work product is added once and removed, and its link must be a web address', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const products = section(maya, 'Work products');
  const form = dialog(maya, 'Add work product');
  await expect(products).toHaveCount(0);
  await fromMenu(maya, 'Task actions', 'Add work product');
  await choose(form, 'Kind', 'Branch');
  await submit(form, 'Add product', { Name: 'Sort by date', 'Where it lives': 'github', URL: 'javascript:alert(1)' });
  await expect(form.getByRole('alert')).toContainText('URL: must be an http or https URL');
  await expect(field(form, 'Name')).toHaveValue('Sort by date');

  await loseNextReply(maya, 'create_work_product');
  await submit(form, 'Add product', { URL: 'https://example.com/tree/sort' });
  await expect(form.getByRole('alert')).toContainText('Cannot reach the server');
  await button(form, 'Add product').click();
  await expect(form).toBeHidden();
  await reload(maya);
  await expect(products.getByRole('listitem')).toHaveText([/Branch · github/]);
  await expect(products.getByRole('link', { name: 'Sort by date' })).toHaveAttribute('href', 'https://example.com/tree/sort');

  await button(products, 'Remove Sort by date').click();
  await answer(maya, 'Remove');
  await expect(products).toHaveCount(0);
});
