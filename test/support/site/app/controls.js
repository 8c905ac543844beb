import { classic, does, element, label } from './common.js';

export const choices = { mode: does('work-mode') ? 'work' : 'chatgpt', effort: 1 };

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
  const menu = element(`<div role="menu"><div data-model-picker-view="simple">
    <div role="menuitem" tabindex="-1" data-reasoning-slider="true"><div data-model-picker-power-slider style="height:20px">
    <span role="slider" aria-hidden="true" aria-valuemin="0" aria-valuemax="4" aria-valuenow="${choices.effort}"></span>
    </div></div></div></div>`);
  const slider = menu.querySelector('[role=slider]');
  trigger.onpointerdown = () => (menu.isConnected ? menu.remove() : trigger.form.after(menu));
  menu.querySelector('[data-reasoning-slider]').onkeydown = ({ key }) => {
    const next = choices.effort + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
    slider.ariaValueNow = choices.effort = Math.max(0, Math.min(next, does('locked-steps') ? 2 : 4));
  };
  return trigger;
}
