// Asking before a change, and telling of its outcome.

import {h, valuesOf} from './dom.js';

const NOTICE_MILLIS = 10_000;

export function notify(...messages) {
  for (const message of messages) {
    const notice = h('p', {}, message);
    document.getElementById('notices').append(notice);
    setTimeout(() => notice.remove(), NOTICE_MILLIS);
  }
}

export const report = (done, result) => notify(done, ...result.warnings.map(warning => 'Warning: ' + warning));

export function openDialog(title, ...content) {
  const dialog = h('dialog', {'aria-label': title, onclose: () => dialog.remove()}, h('h2', {}, title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Runs the action with the form's values, once at a time, and shows in the form why it failed. */
export function form(attributes, action, ...content) {
  const error = h('p', {class: 'error', role: 'alert'});
  let isBusy = false;
  const onsubmit = async event => {
    event.preventDefault();
    if (!isBusy) {
      isBusy = true;
      error.textContent = '';
      await (async () => action(valuesOf(event.target)))().catch(failure => error.textContent = failure.message);
      isBusy = false;
    }
  };
  return h('form', {...attributes, onsubmit}, content, error);
}

/** The dialog closes once the action has succeeded. Cancel may take the focus, so that a stray Enter destroys nothing. */
export function ask({title, verb, isDestructive, action}, ...content) {
  const dialog = openDialog(title, form({}, async values => {
    await action(values);
    dialog.close();
  }, content, h('div', {class: 'row'},
    h('button', {type: 'button', autofocus: isDestructive, onclick: () => dialog.close()}, 'Cancel'),
    h('button', {class: isDestructive ? 'danger' : 'primary'}, verb))));
}
