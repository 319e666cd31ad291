// The lake: radius is the ring, light is the brightness, hue is the kind.

import { complain } from './actions.js'
import { call, viewed } from './api.js'
import { chance, pointOf, Stage, TAU } from './stage.js'

const BANDS = { core: [0, 0.2], frame: [0.2, 0.39], recent: [0.39, 0.59], surface: [0.59, 0.8], foam: [0.8, 1] }
const SIZES = { core: 1.5, frame: 1.3, recent: 1.15, surface: 1.1, foam: 1.05 }
const FURTHEST_DAYS = 3650, TWINKLING = 70, SWELL_MS = 11_000

export class Lake extends Stage {
  static load = (days = 0) => call('lake_points', { ...viewed(), days_ahead: days })
  days = 0
  water = document.createElement('canvas')

  constructor(element, open) {
    super(element, open)
    const slider = element.querySelector('.slider input'), output = element.querySelector('output')
    slider.oninput = () => {
      this.days = Math.ceil(FURTHEST_DAYS * (slider.value / slider.max) ** 3)
      const [unit, count] = this.days < 730 ? ['days', this.days] : ['years', Math.round(this.days / 365)]
      slider.ariaValueText = output.value = count ? output.dataset[unit].replace('#', count) : output.dataset.today
      this.reload().catch(complain)
    }
  }

  // One request at a time, and then another if the slider has moved on.
  async reload() {
    if (this.loading) return
    const days = this.days
    this.loading = true
    this.show(await Lake.load(days).finally(() => (this.loading = false)))
    this.canvas.dataset.days = days
    if (days !== this.days) await this.reload()
  }

  show({ points, sampled }) {
    this.take(points.map(row => this.placed(pointOf(row))), sampled)
  }

  // What was said together lies along one stretch of its ring. The core is too small for that.
  placed(point) {
    const [inner, outer] = BANDS[point.ring], [a, b, c] = [1, 2, 3].map(salt => chance(point.id, salt))
    const isCore = point.ring === 'core'
    const across = isCore ? 0.88 * Math.sqrt(c) : 0.1 + 0.8 * (0.35 * chance(point.cluster, 1) + 0.65 * c)
    const angle = isCore ? TAU * a : TAU * chance(point.cluster, 0) + 0.5 * (a + b - 1)
    return Object.assign(point, { angle, distance: inner + (outer - inner) * across, phase: TAU * b })
  }

  lay() {
    const pen = this.sharpen(this.water), { centre, radius } = this
    this.#layWater(pen)
    const sizes = this.#sizes()
    pen.globalCompositeOperation = this.dark ? 'lighter' : 'source-over'
    for (const point of this.points) {
      point.x = centre.x + radius * point.distance * Math.cos(point.angle)
      point.y = centre.y + radius * point.distance * Math.sin(point.angle)
      const light = point.depth ? 0 : point.light
      point.size = sizes[point.ring] * (0.55 + 0.45 * light) * (point.kind === 'message' ? 0.9 : 1.1)
      this.glow(pen, point, point.size, 0.33 + 0.67 * light)
    }
    this.#layNames(pen)
    this.brightest = this.points.toSorted((first, second) => second.light - first.light).slice(0, TWINKLING)
  }

  // The more crowded a ring, the smaller its lights.
  #sizes() {
    const size = (ring, [inner, outer]) => {
      const room = (outer ** 2 - inner ** 2) / this.points.filter(point => point.ring === ring).length
      return (this.radius / 400) ** 0.7 * Math.min(3.4 * SIZES[ring], 0.8 + 72 * Math.sqrt(room))
    }
    return Object.fromEntries(Object.entries(BANDS).map(([ring, band]) => [ring, size(ring, band)]))
  }

  #layWater(pen) {
    const { centre, radius, dark } = this
    const depth = (pen.fillStyle = pen.createRadialGradient(centre.x, centre.y, 0, centre.x, centre.y, 1.25 * radius))
    const shades = dark
      ? [[0, '#27495a'], [0.14, '#143750'], [0.45, '#0c2340'], [0.78, '#09172b'], [1, '#070d1600']]
      : [[0, '#fffbe9'], [0.14, '#d9efe8'], [0.45, '#c4e1e6'], [0.78, '#deecea'], [1, '#f6f4ee00']]
    for (const shade of shades) depth.addColorStop(...shade)
    pen.fillRect(0, 0, this.width, this.height)
    for (const [ring, [, outer]] of Object.entries(BANDS)) {
      const edge = (pen.fillStyle = pen.createRadialGradient(centre.x, centre.y, Math.max(radius * outer - 26, 0), centre.x, centre.y, radius * outer))
      edge.addColorStop(0, this.colour('message', 0))
      edge.addColorStop(1, this.colour('message', 0.055))
      pen.strokeStyle = this.colour(ring === 'core' ? 'rule' : 'message', 0.4 - 0.24 * outer)
      this.circle(pen, centre, radius * outer)
      pen.fill()
      pen.stroke()
    }
  }

  #layNames(pen) {
    const font = `11px ${getComputedStyle(this.canvas).fontFamily}`
    const [fillStyle, strokeStyle] = this.dark ? ['#b5cbdb', '#0c2340'] : ['#3c5860', '#dcecea']
    Object.assign(pen, { font, fillStyle, strokeStyle, textAlign: 'center', lineWidth: 4, lineJoin: 'round' })
    Object.assign(pen, { globalAlpha: 1, globalCompositeOperation: 'source-over' })
    for (const [ring, [, outer]] of Object.entries(BANDS)) {
      const name = this.element.querySelector(`[data-ring=${ring}]`).textContent
      for (const way of ['strokeText', 'fillText']) pen[way](name, this.centre.x, this.centre.y - this.radius * outer + 4)
    }
  }

  draw(time) {
    const { pen } = this
    pen.drawImage(this.water, 0, 0, this.width, this.height)
    if (!time) return
    for (const share of [0, 0.5]) {
      const swell = (time / SWELL_MS + share) % 1
      pen.strokeStyle = this.colour('message', 0.12 * Math.sin(Math.PI * swell))
      this.circle(pen, this.centre, this.radius * swell)
      pen.stroke()
    }
    pen.globalCompositeOperation = this.dark ? 'lighter' : 'source-over'
    for (const point of this.brightest) {
      this.glow(pen, point, 1.25 * point.size, 0.2 * point.light * (1 + Math.sin(time / 900 + point.phase)))
    }
  }
}
