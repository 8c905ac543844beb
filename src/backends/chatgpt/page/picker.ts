import type { PageTools, Point } from './tools.ts';

/** Focuses the thinking slider, and gives its step and its last step, counted from 0. */
export function focusSlider(page: PageTools): { step: number; last: number; locked: boolean } | undefined {
  const slider = page.one('effortSlider');
  if (!slider) return undefined;
  (slider.closest<HTMLElement>(page.selectors.effortItem) ?? slider).focus();
  const first = Number(slider.ariaValueMin);
  return {
    step: Number(slider.ariaValueNow) - first,
    last: Number(slider.ariaValueMax ?? 4) - first,
    locked: slider.closest('[data-locked="true"]') !== null,
  };
}

/** The models that the open menu offers. A row's first line is the name, and any others describe it. */
export function listModelRows(page: PageTools): { label: string; checked: boolean }[] | undefined {
  const rows = page.all('modelRow').map((row) => ({
    label: row.innerText.trim().split('\n')[0] ?? '',
    checked: row.ariaChecked === 'true',
  }));
  return rows.length > 0 ? rows : undefined;
}

export const locateModelRow = (page: PageTools, index: number): Point | undefined =>
  page.findClickPoint(page.all('modelRow')[index]);
