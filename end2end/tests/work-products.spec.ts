import { expect, test } from '../support/fixtures';
import { answer, button, choose, field, section, submit, unfold } from '../support/pages';
import { openTask } from '../support/tasks';

test('a work product is added and removed, and its link must be a web address', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const products = section(maya, 'Work products');
  await unfold(maya, 'Add work product');
  await choose(products, 'Kind', 'Pull request');
  await submit(products, 'Add product', { Product: 'Sort by date', Provider: 'github', URL: 'javascript:alert(1)' });
  await expect(products.getByRole('alert')).toContainText('must be an http or https URL');
  await expect(field(products, 'Product')).toHaveValue('Sort by date');

  await submit(products, 'Add product', { URL: 'https://example.com/pull/7' });
  await expect(products.getByRole('listitem')).toContainText('Pull request · github');
  await expect(products.getByRole('link', { name: 'Sort by date' })).toHaveAttribute('href', 'https://example.com/pull/7');

  await button(products, 'Remove Sort by date').click();
  await answer(maya, 'Remove');
  await expect(products.getByRole('listitem')).toHaveCount(0);
});
