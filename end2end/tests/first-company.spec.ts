import { expect, test } from '../support/fixtures';
import {
  answer,
  button,
  choose,
  chosen,
  field,
  goToSection,
  heading,
  pick,
  reload,
  row,
  submit,
  visit,
} from '../support/pages';
import { createTask, taskRows } from '../support/tasks';

test.use({ demo: false });

const SET_UP_LINK = /(http\S+\/setup\/\S+)/;
const ADA = { 'Your name': 'Ada', Email: 'ada@example.com', Password: 'first-password', 'Company name': 'Initech' };
const BEN = { 'Your name': 'Ben', Email: 'ben@example.com', Password: 'second-password' };

test('the printed link makes the first owner, once', async ({ server, open }) => {
  const ada = await open('/');
  await expect(ada.getByText('Nobody has an account yet.')).toBeVisible();
  await visit(ada, server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', ADA);
  await expect(chosen(ada, 'Company')).toHaveText('Initech');
  await goToSection(ada, 'Members');
  await expect(chosen(ada, 'Role of Ada')).toHaveText('Owner');

  const latecomer = await open(server.printed(SET_UP_LINK));
  await submit(latecomer, 'Create account', { ...BEN, 'Company name': 'Hooli' });
  await expect(latecomer.getByRole('alert')).toContainText('the first owner already exists');
});

test('an invited person joins, is given another role, and is removed', async ({ server, open }) => {
  const ada = await open(server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', ADA);
  const task = await createTask(ada, 'Order a stapler');
  await goToSection(ada, 'Members');
  await button(ada, 'Create link').click();
  const invitation = await field(ada, 'Invitation link').inputValue();

  const ben = await open(invitation);
  await expect(heading(ben)).toHaveText('Join Initech');
  await submit(ben, 'Join', BEN);
  await expect(taskRows(ben)).toHaveText([/Order a stapler/]);
  await expect(ben.getByRole('link', { name: 'New task' })).toBeVisible();
  await expect(heading(await open(invitation))).toContainText('unknown, used, withdrawn or expired');

  await reload(ada);
  await expect(chosen(ada, 'Role of Ben')).toHaveText('Member');
  await choose(ada, 'Role of Ben', 'Owner');
  await answer(ada, 'Cancel');
  await expect(chosen(ada, 'Role of Ben')).toHaveText('Member');
  await pick(ada, 'Role of Ben', 'Viewer');
  await reload(ben);
  await expect(taskRows(ben)).toHaveCount(1);
  await expect(ben.getByRole('link', { name: 'New task' })).toHaveCount(0);

  await button(ada, 'Remove Ben').click();
  await answer(ada, 'Remove');
  await expect(row(ada, BEN.Email)).toHaveCount(0);
  expect(await visit(ben, task.path)).toBe(404);
  await visit(ben, '/');
  await expect(ben.getByText('You are in no company.')).toBeVisible();
});

test('a new company is led to its first task and its first agent', async ({ server, open }) => {
  const ada = await open(server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', ADA);
  await ada.getByRole('link', { name: 'Write your first task' }).click();
  await submit(ada, 'Create task', { Title: 'Order a stapler' });
  await expect(heading(ada)).toHaveText('Order a stapler');
  await goToSection(ada, 'Tasks');
  await expect(ada.getByRole('link', { name: 'Write your first task: done' })).toBeVisible();
  await ada.getByRole('link', { name: 'Hire your first agent' }).click();
  await submit(ada, 'Ask the board', { Name: 'Milton' });
  await button(ada, 'Approve').click();
  await goToSection(ada, 'Tasks');
  await expect(ada.getByRole('region', { name: 'First steps' })).toHaveCount(0);
});
