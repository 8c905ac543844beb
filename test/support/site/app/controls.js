import { classic, does, element, label } from './common.js';

export const choices = { mode: does('work-mode') ? 'work' : 'chatgpt', effort: 1, model: 'gpt-6-thinking' };

const MODELS = { 'gpt-6-thinking': 'GPT-6 Thinking', 'gpt-5-5': 'GPT-5.5', 'gpt-6-pro': 'GPT-6 Pro' };

export function modeSwitch() {
  const group = element(
    `<div role="${classic ? 'radiogroup' : 'group'}" aria-label="${label('Composer mode', '模式')}"></div>`,
  );
  const draw = () => {
    const options = Object.entries({ chatgpt: label('Chat', '聊天'), work: label('Work', '工作') }).map(
      ([mode, words]) => {
        const on = choices.mode === mode;
        const state = classic
          ? `role="radio" data-tpp-toggle-value="${mode}" aria-checked="${on}"`
          : `aria-pressed="${on}"`;
        const option = element(`<button type="button" ${state}>${words}</button>`);
        option.onclick = () => {
          if (!does('stuck-in-work')) choices.mode = mode;
          draw();
        };
        return option;
      },
    );
    group.replaceChildren(...options);
  };
  draw();
  return group;
}

export const toggles = () =>
  element(`<div role="group">${'<button type="button" aria-pressed="false">Think</button>'.repeat(2)}</div>`);

export function picker() {
  const mark = does('no-picker')
    ? ''
    : classic
      ? 'class="__composer-pill"'
      : 'data-composer-navigation-target="reasoning"';
  const trigger = element(
    `<button type="button" aria-haspopup="menu" ${mark}>${label('High', '高')}</button>`,
  );
  const menu = element('<div role="menu"></div>');
  const show = (view) => {
    const toggle = element(
      `<button type="button" data-model-picker-view-toggle>${label('More', '更多')}</button>`,
    );
    toggle.onclick = () => show(view === 'simple' ? 'advanced' : 'simple');
    const content = element(`<div data-model-picker-view="${view}"></div>`);
    content.append(...(view === 'simple' ? [sliderItem()] : modelRows(() => menu.remove())), toggle);
    menu.replaceChildren(content);
  };
  trigger.onpointerdown = () => {
    if (menu.isConnected) return menu.remove();
    show('simple');
    return trigger.form.after(menu);
  };
  return trigger;
}

/** The thumb is hidden from the keyboard: only its menu item takes the focus. */
function sliderItem() {
  const item = element(`<div role="menuitem" tabindex="-1" data-reasoning-slider="true">
    <div data-model-picker-power-slider style="height:20px"><span role="slider" aria-hidden="true"
    aria-valuemin="0" aria-valuemax="4" aria-valuenow="${choices.effort}"></span></div></div>`);
  item.onkeydown = ({ key }) => {
    const next = choices.effort + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
    choices.effort = Math.max(0, Math.min(next, does('locked-steps') ? 2 : 4));
    item.querySelector('[role=slider]').ariaValueNow = choices.effort;
  };
  return item;
}

const modelRows = (close) =>
  Object.entries(MODELS).map(([slug, name]) => {
    const locked = slug === 'gpt-6-pro';
    const row = element(
      `<div role="menuitemradio" aria-checked="${slug === choices.model}" aria-disabled="${locked}">${name}</div>`,
    );
    row.onclick = () => {
      if (locked) return;
      choices.model = slug;
      close();
    };
    return row;
  });
