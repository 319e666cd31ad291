// Shows the view that the address names, and keeps it up to date.

import { complain, handleForms, say } from './actions.js'
import { call, scope, setting, signIn, view, viewed } from './api.js'
import * as drawer from './drawer.js'
import { Lake } from './lake.js'
import { Sea } from './sea.js'

const PICTURES = { lake: Lake, sea: Sea }
// A hidden page still calls now and then, since that is what keeps the service running.
const PULSE_MS = 1200, HIDDEN_PULSE_MS = 60_000, CALM_MS = 2000, BEAT_MS = 10_000
const root = document.documentElement, main = document.querySelector('main')
const links = [...document.querySelectorAll('nav a')]
let picture, showing, heard = {}, shownRevision, calmUntil = 0, pulseTimer, nextBeat = 0, spokenCue

function route() {
  const [hash, query] = location.hash.split('?')
  const link = links.find(each => each.hash === hash) ?? links[0]
  return { link, name: link.hash.slice(1), query: Object.fromEntries(new URLSearchParams(query)) }
}

async function show() {
  const { link, name, query } = (showing = route())
  const mine = showing, isSame = link.ariaCurrent
  delete document.body.dataset.ready
  for (const each of links) each.ariaCurrent = each === link ? 'page' : null
  if (!PICTURES[name]) await Promise.all([setFull(false), drawer.toggleFloating(false)])
  try {
    const [html, data] = await Promise.all([view(name, query), PICTURES[name]?.load()])
    if (showing !== mine) return
    picture?.stop()
    drawer.fill(main, html)
    main.scrollTop = 0
    picture = data && new PICTURES[name](main.querySelector('.stage'), id => drawer.open('memory', id).catch(complain))
    picture?.show(data)
    document.body.dataset.ready = 'true'
    await fillTheRest()
  } catch (error) {
    if (showing !== mine) return
    if (isSame && main.querySelector('form')) return complain(error)
    picture = picture?.stop()
    main.replaceChildren(Object.assign(document.createElement('p'), { className: 'sheet', role: 'alert', textContent: error.message }))
  }
}

// These count every memory, so they come after the first paint.
async function fillTheRest() {
  await drawer.refreshFloating()
  const chooser = document.querySelector('#scope'), html = await view('scope')
  if (chooser.html !== html) drawer.fill(chooser, (chooser.html = html))
  links.find(each => each.hash === '#review').dataset.count = chooser.firstElementChild.dataset.waiting
  const later = main.querySelector('aside[data-later]')
  if (later) drawer.fill(later, await view(later.dataset.later))
}

async function refresh({ unasked = false } = {}) {
  const mine = showing, drawn = picture
  if (drawn) {
    await drawn.reload()
  } else if (!unasked || main.querySelector('[data-live]')) {
    const html = await view(mine.name, mine.query)
    if (showing === mine) drawer.fill(main, html)
  }
  await fillTheRest()
}

// The mind speaks up only where a person can see it.
async function beat() {
  nextBeat = performance.now() + BEAT_MS
  const { cue, remark } = await call('beat', { ...scope(), language: root.lang })
  if (remark && cue !== spokenCue) say(remark, { seconds: 60 })
  spokenCue = cue
}

async function pulse() {
  try {
    heard = await call('pulse', { ...viewed(), since: heard.now })
    shownRevision ??= heard.revision
    if (!document.hidden && !setting('widget') && performance.now() > nextBeat) await beat()
    picture?.recalled(heard.recalled)
    if (heard.recalled.length || main.querySelector('[data-pending]')) shownRevision = NaN
    if (heard.revision !== shownRevision && !document.hidden && performance.now() > calmUntil) {
      shownRevision = heard.revision
      const start = performance.now()
      await refresh({ unasked: true })
      // A large mind is counted less often, so that an open page takes little from the turns.
      calmUntil = performance.now() + Math.max(CALM_MS, 15 * (performance.now() - start))
    }
  } catch (error) {
    if (document.body.dataset.ready) complain(error)
  }
  clearTimeout(pulseTimer)
  pulseTimer = setTimeout(pulse, document.hidden || !heard.now ? HIDDEN_PULSE_MS : PULSE_MS)
}

function withSettings(changes) {
  const url = new URL(location)
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, value)
  return url
}

async function setFull(full) {
  document.body.classList.toggle('full', full)
  if (full && document.fullscreenEnabled) await root.requestFullscreen()
  else if (!full && document.fullscreenElement) await document.exitFullscreen()
}

const COMMANDS = {
  skip: () => main.focus(),
  close: drawer.close,
  float: () => drawer.toggleFloating(),
  full: () => setFull(!document.body.classList.contains('full')),
  widget: () => window.open(withSettings({ widget: 1 }), 'xinhu', 'popup,width=320,height=320'),
  language() {
    localStorage.setItem('xinhu lang', root.lang === 'zh' ? 'en' : 'zh')
    location.replace(withSettings({ lang: localStorage.getItem('xinhu lang') }))
  },
  theme() {
    localStorage.setItem('xinhu theme', (root.dataset.theme = root.dataset.theme === 'dark' ? 'light' : 'dark'))
    history.replaceState(null, '', withSettings({ theme: root.dataset.theme }))
    picture?.resize()
  },
  async report() {
    const href = URL.createObjectURL(new Blob([await view('report')], { type: 'text/html' }))
    Object.assign(document.createElement('a'), { href, download: 'xinhu-brain.html' }).click()
  },
}

function listen() {
  document.addEventListener('click', async ({ target }) => {
    const button = target.closest('[data-do], [data-open]')
    if (!button) return
    const { do: command, open, id } = button.dataset
    button.ariaBusy = 'true'
    await Promise.resolve(command ? COMMANDS[command]() : drawer.open(open, id)).catch(complain)
    button.ariaBusy = null
  })
  document.addEventListener('change', ({ target }) => {
    if (!target.dataset.scope) return
    history.replaceState(null, '', withSettings({ [target.dataset.scope]: target.value }))
    document.querySelector('#scope').html = null
    drawer.close()
    show()
  })
  document.addEventListener('keydown', ({ key }) => key === 'Escape' && (drawer.close() || setFull(false)))
  document.addEventListener('fullscreenchange', () => document.fullscreenElement || setFull(false))
  document.addEventListener('visibilitychange', () => document.hidden || pulse())
  // Not `hashchange`: going back may change the mind or the project too, and then that does not fire.
  window.addEventListener('popstate', () => (drawer.close(), signIn().then(show)))
  handleForms(async closes => {
    if (closes) drawer.close()
    await Promise.all([drawer.refresh(), refresh()])
  })
}

const preferred = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'
root.dataset.theme = setting('theme') ?? localStorage.getItem('xinhu theme') ?? preferred
document.body.classList.toggle('widget', Boolean(setting('widget')))
await signIn()
const language = localStorage.getItem('xinhu lang')
if (language && language !== root.lang && !setting('lang')) {
  location.replace(withSettings({ lang: language }))
} else {
  listen()
  await show()
  pulse()
}
