// What the lake and the sea share: a canvas of lights that can be pointed at, stepped through and opened.

import { view } from './api.js'

export const TAU = 2 * Math.PI
const FRAME_MS = 33, RIPPLE_MS = 3200, REACH = 16, SPRITE = 64
const stillness = matchMedia('(prefers-reduced-motion: reduce)')

// A number from 0 to 1 that follows from the text alone, so that a point keeps its place.
export function chance(text, salt) {
  let hash = 2166136261
  for (const letter of `${salt} ${text}`) hash = Math.imul(hash ^ letter.charCodeAt(0), 16777619)
  hash = Math.imul(hash ^ (hash >>> 15), 2246822507)
  return ((hash ^ (hash >>> 13)) >>> 0) / 2 ** 32
}

export const pointOf = ([id, kind, ring, light, depth, cluster]) => ({ id, kind, ring, light, depth, cluster })

// A subclass gives `show(data)`, `lay()` for a new size or theme, `draw(time)`, and each point's `x` and `y`.
export class Stage {
  points = []
  ripples = []
  #frame

  constructor(element, open) {
    this.element = element
    this.canvas = element.querySelector('canvas')
    this.pen = this.canvas.getContext('2d')
    this.tip = element.querySelector('.tip')
    const hueOf = swatch => [swatch.dataset.kind, getComputedStyle(swatch).getPropertyValue('--hue')]
    this.hues = Object.fromEntries([...element.querySelectorAll('.palette [data-kind]')].map(hueOf))
    this.canvas.onpointermove = event => this.pointAt(this.nearest(event))
    this.canvas.onpointerleave = this.canvas.onblur = () => this.pointAt()
    this.canvas.onclick = event => this.nearest(event) && open(this.nearest(event).id)
    this.canvas.onkeydown = event => this.#key(event, open)
    this.#measure()
    this.watcher = new ResizeObserver(() => this.#isResized() && this.resize())
    this.watcher.observe(this.canvas)
  }

  get still() {
    return stillness.matches
  }

  stop() {
    this.stopped = true
    this.watcher.disconnect()
    cancelAnimationFrame(this.#frame)
  }

  take(points, sampled) {
    this.points = points
    this.pointed &&= points.find(point => point.id === this.pointed.id)
    this.element.querySelector('.sampled').hidden = !sampled
    this.element.querySelector('.empty').hidden = points.length > 0
    this.canvas.dataset.points = points.length
    this.lay()
    this.paint()
  }

  resize() {
    this.#measure()
    this.lay()
    this.paint()
  }

  #isResized = () => this.width !== this.canvas.clientWidth || this.height !== this.canvas.clientHeight

  #measure() {
    this.width = this.canvas.clientWidth
    this.height = this.canvas.clientHeight
    this.dark = document.documentElement.dataset.theme === 'dark'
    this.sharpen(this.canvas)
    this.sprites = {}
    const [above, below] = ['header', 'footer'].map(name => this.element.querySelector(name).offsetHeight)
    // On a wide stage the heading fits in the corner beside the circle.
    const top = this.width > 1.05 * this.height ? Math.min(above, 18) : above
    this.centre = { x: this.width / 2, y: (top + this.height - below) / 2 }
    this.radius = Math.max(Math.min(this.width, this.height - top - below) / 2 - 8, 20)
  }

  sharpen(canvas) {
    Object.assign(canvas, { width: this.width * devicePixelRatio || 1, height: this.height * devicePixelRatio || 1 })
    const pen = canvas.getContext('2d')
    pen.scale(devicePixelRatio, devicePixelRatio)
    return pen
  }

  colour(kind, alpha = 1, lightness = this.dark ? 66 : 42) {
    return `hsl(${this.hues[kind]} ${this.dark ? 90 : 72}% ${lightness}% / ${alpha})`
  }

  // Draws a light whose solid middle has this radius.
  glow(pen, { kind, x, y }, size, alpha) {
    pen.globalAlpha = Math.min(alpha, 1)
    pen.drawImage((this.sprites[kind] ??= this.#sprite(kind)), x - 4 * size, y - 4 * size, 8 * size, 8 * size)
  }

  #sprite(kind) {
    const canvas = Object.assign(document.createElement('canvas'), { width: SPRITE, height: SPRITE })
    const pen = canvas.getContext('2d'), middle = SPRITE / 2
    const light = (pen.fillStyle = pen.createRadialGradient(middle, middle, 0, middle, middle, middle))
    light.addColorStop(0, this.colour(kind, 1, this.dark ? 92 : 46))
    light.addColorStop(0.2, this.colour(kind))
    light.addColorStop(0.29, this.colour(kind, this.dark ? 0.38 : 0.2))
    light.addColorStop(0.55, this.colour(kind, this.dark ? 0.1 : 0.06))
    light.addColorStop(1, this.colour(kind, 0))
    pen.fillRect(0, 0, SPRITE, SPRITE)
    return canvas
  }

  circle(pen, { x, y }, radius) {
    pen.beginPath()
    pen.arc(x, y, radius, 0, TAU)
  }

  paint = (time = performance.now()) => {
    cancelAnimationFrame(this.#frame)
    if (this.stopped) return
    const { pen } = this
    pen.clearRect(0, 0, this.width, this.height)
    pen.save()
    this.draw(this.still ? 0 : time)
    pen.restore()
    this.#drawMarks(time)
    const next = now => (now - time < FRAME_MS ? (this.#frame = requestAnimationFrame(next)) : this.paint(now))
    if (!this.still) this.#frame = requestAnimationFrame(next)
  }

  #drawMarks(time) {
    const { pen } = this
    pen.lineWidth = 1.5
    this.ripples = this.ripples.filter(({ start }) => time - start < RIPPLE_MS)
    for (const { point, start } of this.ripples) {
      for (const delay of [0, 0.15, 0.3]) {
        const age = this.still ? 0.1 + delay / 2 : (time - start) / RIPPLE_MS - delay
        if (age <= 0) continue
        pen.strokeStyle = this.colour(point.kind, (1 - age - delay) ** 2)
        this.circle(pen, point, 4 + 0.3 * this.radius * age ** 0.7)
        pen.stroke()
      }
    }
    if (!this.pointed) return
    pen.strokeStyle = this.colour(this.pointed.kind)
    this.circle(pen, this.pointed, 10)
    pen.stroke()
  }

  // A memory that the sample left out joins the picture when it is recalled.
  recalled(rows) {
    for (const row of rows) {
      const point = this.points.find(({ id }) => id === row[0]) ?? this.add(row)
      this.ripples.push({ point, start: performance.now() })
    }
    if (!rows.length) return
    this.canvas.dataset.rippled = rows.map(([id]) => id).join(' ')
    this.paint()
    if (this.still) setTimeout(this.paint, RIPPLE_MS + FRAME_MS)
  }

  add(row) {
    const point = this.placed(pointOf(row))
    this.take([...this.points, point], true)
    return point
  }

  nearest({ offsetX, offsetY }) {
    let best, least = REACH
    for (const point of this.points) {
      const distance = Math.hypot(point.x - offsetX, point.y - offsetY) + (point.behind ? REACH / 2 : 0)
      if (distance < least) [best, least] = [point, distance]
    }
    return best
  }

  pointAt(point) {
    if (point === this.pointed) return
    this.pointed = point
    this.canvas.style.cursor = point ? 'pointer' : ''
    this.tip.hidden = true
    if (this.still) this.paint()
    if (point) setTimeout(() => this.pointed === point && this.#showTip(point), 90)
  }

  async #showTip(point) {
    // It may have been erased since it was drawn.
    const html = await view('tip', { id: point.id }).catch(() => '')
    if (this.pointed !== point || !html) return
    Object.assign(this.tip, { innerHTML: html, hidden: false })
    const left = Math.max(4, Math.min(point.x + 14, this.width - this.tip.offsetWidth - 4))
    const top = point.y > this.height / 2 ? point.y - 14 - this.tip.offsetHeight : point.y + 14
    Object.assign(this.tip.style, { left: `${left}px`, top: `${top}px` })
  }

  #key(event, open) {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key]
    if (event.key === 'Enter' && this.pointed) open(this.pointed.id)
    if (!step || !this.points.length) return
    event.preventDefault()
    const order = this.points.toSorted((first, second) => second.light - first.light)
    this.pointAt(order.at(this.pointed ? (order.indexOf(this.pointed) + step) % order.length : 0))
  }
}
