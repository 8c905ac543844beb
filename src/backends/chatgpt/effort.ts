import type { BackendTurn } from '../backend.ts';
import type { Tab } from './browser/tab.ts';
import { focusSlider } from './page/state.ts';
import { listMatchingSelectors, findClickPoint } from './page/tools.ts';

/** The slider's steps from the left. A plan may offer only the first few. */
const LEVELS = ['instant', 'medium', 'high', 'extra-high', 'pro'];
/** The picker can mount seconds after the editor. */
const MOUNT_MS = 5_000;
const REACT_MS = 1_500;

/** Sets the thinking level, if one is asked for. The picker changes often, so failing only warns. */
export async function pickEffort(tab: Tab, turn: BackendTurn): Promise<void> {
  const { effort } = turn.settings;
  if (!effort) return;
  const picker = await tab.until(MOUNT_MS, () => tab.call(findClickPoint, 'picker'));
  let problem: string | undefined = 'the picker was not found';
  if (picker) {
    await tab.click(picker);
    problem = await slideTo(tab, effort);
    // Escape could stop a reply, so the menu is closed the way that it was opened.
    if (await isMenuOpen(tab)) await tab.click(picker);
    await tab.until(REACT_MS, async () => !(await isMenuOpen(tab)));
  }
  if (problem) {
    await turn.report({
      warning: `The effort "${effort}" could not be picked (${problem}), so ChatGPT’s own setting applies.`,
    });
  }
}

async function isMenuOpen(tab: Tab): Promise<boolean> {
  const shown = (await tab.call(listMatchingSelectors)) ?? [];
  return shown.includes('pickerMenu') || shown.includes('effortSlider');
}

/** Gives the reason if it cannot. */
async function slideTo(tab: Tab, effort: string): Promise<string | undefined> {
  const slider = await findSlider(tab);
  if (!slider) return 'the picker has no slider';
  const wanted = LEVELS.indexOf(effort);
  if (wanted > slider.last) return 'this plan does not offer it';
  const target = effort === 'pro' ? slider.last : wanted;
  for (let { step } = slider; step !== target;) {
    const from = step;
    await tab.pressArrow(from < target ? 'ArrowRight' : 'ArrowLeft');
    const moved = await tab.until(REACT_MS, async () => {
      const now = await tab.call(focusSlider);
      return now?.step !== from && now;
    });
    if (!moved || moved.locked || Math.abs(target - moved.step) >= Math.abs(target - from))
      return 'that step is locked';
    ({ step } = moved);
  }
  return undefined;
}

async function findSlider(tab: Tab): Promise<ReturnType<typeof focusSlider>> {
  await tab.until(REACT_MS, () => isMenuOpen(tab));
  const toggle = !(await tab.call(focusSlider)) && (await tab.call(findClickPoint, 'pickerViewToggle'));
  if (toggle) await tab.click(toggle);
  return tab.until(REACT_MS, () => tab.call(focusSlider));
}
