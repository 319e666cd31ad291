// What lies over the page: the drawer that shows one thing, and the brain panel that can be moved about.

import { view } from './api.js'

const drawer = document.querySelector('#drawer')
const floating = document.querySelector('#floating')
const FOCUSABLE = 'a, button, input:not([type=hidden]), select, textarea, summary'
let shown, opener

// What was typed and not yet saved outlives a refresh, and a visit to another view.
export const drafts = new Map()
document.addEventListener('input', ({ target }) => target.dataset.draft && drafts.set(target.dataset.draft, target.value))

// Replaces a part's content, and keeps the keyboard's place and what was unfolded in it.
export function fill(part, html) {
  const all = selector => [...part.querySelectorAll(selector)]
  const focused = all(FOCUSABLE).indexOf(document.activeElement)
  const unfolded = all('details').map(each => each.open && !each.querySelector('textarea'))
  part.innerHTML = html
  all('details').forEach((each, number) => (each.open = unfolded[number]))
  for (const field of all('[data-draft]')) field.value = drafts.get(field.dataset.draft) ?? field.value
  if (focused < 0) return
  for (const place of [part.closest('[tabindex]'), all(FOCUSABLE)[focused]]) place?.focus({ preventScroll: true })
}

export async function open(name, id) {
  const wanted = (shown = { name, query: id ? { id } : {} })
  const html = await view(name, wanted.query)
  if (shown !== wanted) return
  if (!drawer.open) opener = document.activeElement
  drawer.lastElementChild.innerHTML = html
  drawer.show()
  drawer.scrollTop = 0
  ;(drawer.querySelector('[autofocus]') ?? drawer).focus()
}

export function close() {
  const wasOpen = drawer.open
  shown = null
  drawer.close()
  drawer.lastElementChild.replaceChildren()
  if (wasOpen) (opener.isConnected ? opener : document.querySelector('main')).focus()
  return wasOpen
}

export async function refresh() {
  if (drawer.open && shown?.name === 'memory') fill(drawer.lastElementChild, await view(shown.name, shown.query))
}

export async function refreshFloating() {
  if (!floating.hidden) floating.lastElementChild.innerHTML = await view('feeling')
}

export function toggleFloating(shows = floating.hidden) {
  floating.hidden = !shows
  return refreshFloating()
}

function moveBy(x, y) {
  const { left, top, width } = floating.getBoundingClientRect()
  const within = (value, most) => `${Math.max(0, Math.min(value, most))}px`
  Object.assign(floating.style, { left: within(left + x, innerWidth - width), top: within(top + y, innerHeight - 40) })
}

const handle = floating.querySelector('.handle')
let last
handle.onpointerdown = event => handle.setPointerCapture((last = event).pointerId)
handle.onpointermove = event => {
  if (handle.hasPointerCapture(event.pointerId)) moveBy(event.clientX - last.clientX, event.clientY - last.clientY)
  last = event
}
handle.onkeydown = ({ key }) => {
  const along = (less, more) => 24 * ((key === more) - (key === less))
  moveBy(along('ArrowLeft', 'ArrowRight'), along('ArrowUp', 'ArrowDown'))
}
