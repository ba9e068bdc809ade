// Labels, due dates and goals on tasks.

import type { Locator, Page } from '@playwright/test';

import { call } from './api';

export interface Tracked {
  labelIds: string[];
  dueDate: string | null;
  goalId: string | null;
}

/** The day that many days from today in the page's time zone, as the API writes it. */
export function dayFromToday(page: Page, days: number): Promise<string> {
  return page.evaluate((count) => {
    const day = new Date();
    day.setDate(day.getDate() + count);
    return day.toLocaleDateString('sv');
  }, days);
}

export async function createLabel(page: Page, name: string): Promise<string> {
  const label = await call(page, 'POST', '~/labels', { name });
  return label.id;
}

export async function createGoal(page: Page, title: string): Promise<string> {
  const goal = await call(page, 'POST', '~/goals', { title });
  return goal.id;
}

/** What the server holds of a task. */
export function tracked(page: Page, task: string): Promise<Tracked> {
  return call<Tracked>(page, 'GET', `/issues/${task}`);
}

/** The labels on a row or a card. */
export function labelTags(item: Locator): Locator {
  return item.getByRole('button', { name: /^Labels of / });
}

/** The due date on a row or a card. */
export function dueTag(item: Locator): Locator {
  return item.getByRole('button', { name: /^Due date of / });
}
