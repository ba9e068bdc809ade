import { expect, test } from '../support/fixtures';
import { answer, button, field, follow, goToSection, reload, row, submit } from '../support/pages';
import { openTask } from '../support/tasks';

test('a board key is shown once, and acts as its maker until it is revoked', async ({ signIn, withKey }) => {
  const olivia = await signIn('olivia');
  const task = await openTask(olivia, 'Acquire Globex');
  await goToSection(olivia, 'Account and keys');
  await submit(olivia, 'Create key', { 'Key name': 'Laptop' });
  const key = await field(olivia, 'New key').inputValue();
  await expect(row(olivia, 'Laptop')).toContainText('Never used');

  const api = await withKey(key);
  expect(await (await api.get(`/api${task.path}`)).json()).toMatchObject({ title: 'Acquire Globex' });

  await reload(olivia);
  await expect(field(olivia, 'New key')).toHaveCount(0);
  expect(await olivia.content()).not.toContain(key);

  await button(olivia, 'Revoke Laptop').click();
  await answer(olivia, 'Revoke');
  await expect(row(olivia, 'Laptop')).toContainText('Revoked');
  expect((await api.get(`/api${task.path}`)).status()).toBe(401);
});

test('an agent key acts for the person who made it', async ({ signIn, withKey }) => {
  const maya = await signIn('maya');
  await goToSection(maya, 'Agents');
  await follow(maya, 'Forge');
  await submit(maya, 'Create key', { 'Key name': 'Build machine' });
  const forge = await withKey(await field(maya, 'New key').inputValue());

  await expect(row(maya, 'Build machine')).toContainText('Acts for Maya Member');
  expect(await (await forge.get('/api/agents/me')).json()).toMatchObject({ name: 'Forge' });
});

test('revoking a new key takes it out of the copy box', async ({ signIn }) => {
  const maya = await signIn('maya');
  await goToSection(maya, 'Account and keys');
  await submit(maya, 'Create key', { 'Key name': 'Laptop' });
  await expect(field(maya, 'New key')).toBeVisible();
  await button(maya, 'Revoke Laptop').click();
  await answer(maya, 'Revoke');
  await expect(row(maya, 'Laptop')).toContainText('Revoked');
  await expect(field(maya, 'New key')).toHaveCount(0);
});
