// The sea: a turning sphere of neurons. When left alone, it replays an old episode.

import { call, view, viewed } from './api.js'
import { chance, pointOf, Stage, TAU } from './stage.js'

const TURN_MS = 140_000, TILT = 0.35
const IDLE_MS = 7000, STEP_MS = 900
const DEPTHS = { core: 0.3, frame: 0.86, recent: 0.95, surface: 1, foam: 1 }

function direction(seed) {
  const y = 2 * chance(seed, 4) - 1, angle = TAU * chance(seed, 5), across = Math.sqrt(1 - y * y)
  return [across * Math.cos(angle), y, across * Math.sin(angle)]
}

export class Sea extends Stage {
  static load = () => call('sea', viewed())
  angle = 0
  calmSince = performance.now()

  constructor(element, open) {
    super(element, open)
    this.caption = element.querySelector('.replay')
    this.canvas.addEventListener('pointermove', ({ buttons, movementX }) => {
      this.calmSince = performance.now()
      if (!buttons) return
      this.angle += movementX / this.radius
      this.paint()
    })
  }

  async reload() {
    this.show(await Sea.load())
  }

  show({ points, sampled, ties, episodes }) {
    const neurons = points.map(row => this.placed(pointOf(row))), last = new Map()
    this.ties = ties.map(pair => pair.map(position => neurons[position]))
    for (const neuron of neurons.filter(({ kind }) => kind === 'message')) {
      if (last.has(neuron.cluster)) this.ties.push([last.get(neuron.cluster), neuron])
      last.set(neuron.cluster, neuron)
    }
    this.episodes = episodes.map(positions => positions.map(position => neurons[position]))
    this.take(neurons, sampled)
  }

  // What never fades is the nucleus, and what has sunk lies beneath the surface.
  placed(point) {
    const own = direction(point.id), spread = point.ring === 'core' ? 3 : 0.26
    const place = direction(point.cluster).map((part, axis) => part + spread * own[axis])
    const depth = (point.depth === 'sunk' ? 0.68 + 0.16 * chance(point.cluster, 6) : DEPTHS[point.ring]) / Math.hypot(...place)
    return Object.assign(point, { place: place.map(part => part * depth), phase: TAU * chance(point.id, 2) })
  }

  lay() {
    this.unit = (this.radius / 400) ** 0.6 * Math.min(Math.max(19 / this.points.length ** 0.29, 2), 3.8)
  }

  draw(time) {
    if (!this.pointed) this.angle += (TAU * Math.min(time - (this.drawnAt ?? time), 100)) / TURN_MS
    this.drawnAt = time
    this.#project()
    this.#drawGlobe()
    this.pen.globalCompositeOperation = this.dark ? 'lighter' : 'source-over'
    this.#drawTies()
    for (const point of this.points) this.#drawNeuron(point, time)
    if (time) this.#replay(time)
  }

  #project() {
    const [sin, cos, lean, upright] = [Math.sin(this.angle), Math.cos(this.angle), Math.sin(TILT), Math.cos(TILT)]
    for (const point of this.points) {
      const [x, y, z] = point.place, forward = z * cos - x * sin
      point.near = (y * lean + forward * upright + 1) / 2
      point.behind = point.near < 0.35
      point.x = this.centre.x + 0.97 * this.radius * (x * cos + z * sin)
      point.y = this.centre.y + 0.97 * this.radius * (y * upright - forward * lean)
    }
  }

  #drawGlobe() {
    const { pen, centre, radius } = this
    const shade = (pen.fillStyle = pen.createRadialGradient(centre.x, centre.y, 0, centre.x, centre.y, radius))
    shade.addColorStop(0, this.colour('rule', this.dark ? 0.16 : 0.12))
    shade.addColorStop(0.36, this.colour('episode', 0.06))
    shade.addColorStop(0.85, this.colour('message', 0.06))
    shade.addColorStop(0.97, this.colour('message', 0.15))
    shade.addColorStop(1, this.colour('message', 0))
    this.circle(pen, centre, radius)
    pen.fill()
  }

  // In four strokes by strength, since a stroke for each would be slow.
  #drawTies() {
    const { pen } = this, paths = [0, 1, 2, 3].map(() => new Path2D())
    for (const [from, to] of this.ties) {
      if (from.depth === 'dark' || to.depth === 'dark') continue
      const strength = (from.near + to.near) * (1 + from.light + to.light) * (from.cluster === to.cluster ? 1 : 0.3)
      this.#bow(paths[Math.min(Math.floor(strength), 3)], from, to)
    }
    pen.lineWidth = 0.8
    paths.forEach((path, strength) => {
      pen.strokeStyle = this.colour('message', (0.07 + 0.085 * strength) * (this.dark ? 1 : 1.3))
      pen.stroke(path)
    })
  }

  #bow(path, from, to) {
    const inward = Math.min(Math.hypot(from.x - to.x, from.y - to.y) / this.radius, 1) * 0.3
    const middle = axis => ((from[axis] + to[axis]) / 2) * (1 - inward) + this.centre[axis] * inward
    path.moveTo(from.x, from.y)
    path.quadraticCurveTo(middle('x'), middle('y'), to.x, to.y)
  }

  #drawNeuron(point, time) {
    const { pen } = this, light = point.depth ? 0 : point.light
    const size = this.unit * (0.6 + 0.5 * point.near) * (0.7 + 0.4 * light) * (point.kind === 'message' ? 1 : 1.2)
    if (point.depth !== 'dark') {
      const breath = 1 + 0.15 * Math.sin(time / 800 + point.phase)
      return this.glow(pen, point, size, (0.45 + 0.55 * light) * (0.35 + 0.85 * point.near) * breath)
    }
    Object.assign(pen, { globalAlpha: 0.7, fillStyle: this.dark ? '#39434f' : '#55595c' })
    this.circle(pen, point, 1.3 * size)
    pen.fill()
  }

  #replay(time) {
    const idle = time - this.calmSince - IDLE_MS
    if (idle < 0 || !this.episodes.length) {
      this.replaying = null
      this.caption.hidden = true
      return
    }
    if (!this.replaying) this.#begin(this.episodes[Math.floor(Math.random() * this.episodes.length)])
    const { pen, replaying } = this, path = new Path2D(), reached = replaying.slice(0, idle / STEP_MS + 1)
    reached.slice(1).forEach((neuron, step) => this.#bow(path, reached[step], neuron))
    Object.assign(pen, { globalAlpha: 0.9, lineWidth: 1.6, strokeStyle: this.colour('rule') })
    pen.stroke(path)
    for (const { x, y } of reached) this.glow(pen, { kind: 'rule', x, y }, 1.3 * this.unit, 1)
    if (idle > (replaying.length + 5) * STEP_MS) this.calmSince = time
  }

  async #begin(episode) {
    this.replaying = episode
    const told = document.createElement('template')
    told.innerHTML = await view('tip', { id: episode[0].id }).catch(() => '')
    this.caption.lastElementChild.textContent = ['time', '.text'].map(part => told.content.querySelector(part)?.textContent).join(' ')
    this.caption.hidden = this.replaying !== episode
  }
}
