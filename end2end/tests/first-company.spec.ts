import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { dialog, goToSection, heading, reload, section, submit } from '../support/pages';
import { taskRows } from '../support/tasks';

test.use({ demo: false });

const SET_UP_LINK = /(http\S+\/setup\/\S+)/;
const ADA = { 'Your name': 'Ada', Email: 'ada@example.com', Password: 'first-password', 'Company name': 'Initech' };

test('a new company is led to its first task and its first agent, and a plugin is no colleague', async ({ server, open }) => {
  const ada = await open(server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', ADA);
  const steps = section(ada, 'First steps');
  await steps.getByRole('button', { name: 'Write your first task' }).click();
  await submit(dialog(ada, 'New task'), 'Create task', { Title: 'Order a stapler' });
  await expect(dialog(ada, 'New task')).toBeHidden();
  await goToSection(ada, 'Tasks');
  await expect(taskRows(ada)).toHaveText([/Order a stapler/]);
  await expect(steps.getByRole('button', { name: 'Write your first task: done' })).toBeVisible();

  await call(ada, 'POST', '~/plugins', { name: 'Reporter', capabilities: [] });
  await reload(ada);
  await expect(steps.getByText('Invite a colleague', { exact: true })).toBeVisible();

  await steps.getByRole('link', { name: 'Hire your first agent' }).click();
  await submit(ada, 'Hire', { Name: 'Milton' });
  await expect(heading(ada)).toContainText('Milton');
  await goToSection(ada, 'Tasks');
  await expect(steps).toHaveCount(0);
});
