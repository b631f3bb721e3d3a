// Shows the page that the address names. A page is a function of a Visit, and returns its elements.

import {get, post} from './api.js';
import {form} from './dialog.js';
import {field, h, link, section} from './dom.js';
import {group, groups} from './pages/groups.js';
import {letters} from './pages/letters.js';
import {overview} from './pages/overview.js';
import {records} from './pages/records.js';
import {segments} from './pages/segments.js';
import {settings} from './pages/settings.js';
import {partitions} from './pages/partitions.js';
import {topics} from './pages/topics.js';

const PAGES = new Map(Object.entries({'': overview, topics, partitions, records, segments, settings, letters, groups, group}));
const main = document.querySelector('main');
const logout = document.getElementById('logout');

/** One stay on one page. */
class Visit {
  isOver = false;

  constructor(query) {
    this.parameters = Object.fromEntries(new URLSearchParams(query));
  }

  /**
   * Runs the task now, and a period after each run, while the page is open and in view. Returns the element that says
   * why the last run failed. A denial is not tried again.
   */
  poll(periodMillis, task) {
    const error = h('p', {class: 'error', role: 'alert'});
    const run = async isFirst => {
      try {
        if (!this.isOver && (isFirst || !document.hidden)) {
          await task();
          error.textContent = '';
        }
      } catch (failure) {
        if (error.textContent !== failure.message) {
          error.textContent = failure.message;
        }
        if (failure.status === 403) {
          return;
        }
      }
      if (!this.isOver) {
        setTimeout(run, periodMillis);
      }
    };
    queueMicrotask(() => run(true));
    return error;
  }
}

let visit = new Visit('');

function open(page, query) {
  visit.isOver = true;
  visit = new Visit(query);
  document.querySelectorAll('dialog').forEach(dialog => dialog.close());
  main.replaceChildren(...page(visit));
  document.title = main.querySelector('h1').textContent + ' · Keelson';
  (main.querySelector('[autofocus]') ?? main).focus({preventScroll: true});
}

function route() {
  const [name, query] = location.hash.replace(/^#\/?/, '').split('?');
  open(PAGES.get(name) ?? (() => [h('h1', {}, 'No such page'), link('Go to the overview', '')]), query);
  const current = name === '' ? 0 : name.startsWith('group') ? 2 : 1;
  document.querySelectorAll('header nav a').forEach((tab, index) => tab.ariaCurrent = index === current ? 'page' : null);
}

function login() {
  return [h('h1', {}, 'Log in'), section('As a user of this cluster',
    form({class: 'login'}, values => post('login', values).then(start),
      field('User', 'user', {required: true, autofocus: true, autocomplete: 'username'}),
      field('Password', 'password', {type: 'password', required: true, autocomplete: 'current-password'}),
      h('button', {class: 'primary'}, 'Log in')))];
}

function askToLogIn() {
  document.getElementById('who').textContent = '';
  logout.hidden = true;
  if (!main.querySelector('.login')) {
    open(login);
  }
}

async function start() {
  try {
    const who = await get('session');
    const isAnonymous = who.principal === 'User:ANONYMOUS';
    document.getElementById('who').textContent = (isAnonymous ? '' : who.principal + ' on ') + 'node ' + who.node;
    logout.hidden = !who.hasLogins;
    route();
  } catch (failure) {
    if (failure.status !== 401) {
      open(() => [h('h1', {}, 'Waiting for this node'), h('p', {class: 'error'}, failure.message)]);
      setTimeout(start, 2000);
    }
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = localStorage.theme = theme;
}

document.getElementById('theme').addEventListener('click', () => {
  const isDark = localStorage.theme ? localStorage.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  setTheme(isDark ? 'light' : 'dark');
});
logout.addEventListener('click', () => post('logout', {}).then(askToLogIn));
addEventListener('loggedout', askToLogIn);
addEventListener('hashchange', route);
setTheme(localStorage.theme ?? '');
start();
