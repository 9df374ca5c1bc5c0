// All that touches WebGL. A frame is one draw call for the scenery, one for the sky, and one for each kind of model.

import { RULES } from "../rules.js";
import { Mesh, scale } from "./geometry.js";
import { buildModels } from "./models.js";
import { Scenery } from "./scenery.js";
import { MAX_SMOKES, PROGRAMS } from "./shaders.js";
import { MATERIALS, SIZE, paintMaterials, paintSprites } from "./textures.js";

const SAMPLERS = ["materials", "lightMap", "sprites"]; // by texture unit
const ATTRIBUTES = { mesh: [3, 3, 3, 3], instance: [3, 3, 3, 3, 3], sprite: [3, 3, 3, 4, 2] }; // floats in each
const SCENE_FLOATS = 28;

const painters = new WeakMap(); // a seek makes a new renderer, and need not upload anything again

export function painterFor(gl, ground) {
  if (!painters.has(gl)) painters.set(gl, new Painter(gl));
  return painters.get(gl).showing(ground);
}

/** Numbers on their way to a buffer, in memory that is kept from frame to frame. */
class Batch {
  count = 0;
  #floats = new Float32Array(1024);
  #used = 0;

  push(...lists) {
    if (this.#used + 32 > this.#floats.length)
      this.#floats = Float32Array.from({ length: 2 * this.#used }, (_, at) => this.#floats[at]);
    for (const list of lists) for (let at = 0; at < list.length; at++) this.#floats[this.#used++] = list[at];
    this.count++;
  }

  /** Uploads and empties it, and returns how many records it held. */
  flush(gl, buffer) {
    const { count } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, this.#floats.subarray(0, this.#used), gl.STREAM_DRAW);
    this.count = this.#used = 0;
    return count;
  }
}

class Painter {
  scenery = null;
  #gl;
  #ground = null;
  #programs = {};
  #models = {};
  #land;
  #sprites;
  #scene = new Float32Array(SCENE_FLOATS + 4 * MAX_SMOKES);

  constructor(gl) {
    this.#gl = gl;
    for (const [name, sources] of Object.entries(PROGRAMS)) this.#programs[name] = this.#link(sources);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.createBuffer());
    this.#loadTextures();
    this.#land = { array: this.#array(), buffer: this.#buffer(ATTRIBUTES.mesh, 0, 0) };
    this.#sprites = { array: this.#array(), buffer: this.#buffer(ATTRIBUTES.sprite, 0, 1), batch: new Batch() };
    for (const [name, { vertices }] of Object.entries(buildModels())) {
      const array = this.#array();
      this.#buffer(ATTRIBUTES.mesh, 0, 0);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.STATIC_DRAW);
      const buffer = this.#buffer(ATTRIBUTES.instance, ATTRIBUTES.mesh.length, 1);
      this.#models[name] = { array, buffer, batch: new Batch(), corners: vertices.length / Mesh.FLOATS };
    }
  }

  /** Loads a map in place of the last one. */
  showing(ground) {
    if (ground === this.#ground) return this;
    const gl = this.#gl;
    [this.#ground, this.scenery] = [ground, new Scenery(ground)];
    const { mesh, light } = this.scenery;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#land.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(mesh.vertices), gl.STATIC_DRAW);
    this.#land.corners = mesh.vertices.length / Mesh.FLOATS;
    gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf("lightMap"));
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RG16F, light.width, light.height, 0, gl.RG, gl.FLOAT, light.texels);
    mesh.vertices = light.texels = null; // the GPU has them now
    return this;
  }

  /**
   * `lens` is {frame, halfWidth, halfHeight}. `world` and `held` each have `models`, as {model, frame, tint}, and
   * `sprites`, as {at, u, v, colour, sprite, glows}. What is held goes on top, so that it never enters a wall.
   */
  draw({ lens, time, smokes, lamp, world, held }) {
    const gl = this.#gl;
    this.#describe(lens, time, smokes.slice(0, MAX_SMOKES), lamp);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#drawModels(world.models);
    gl.useProgram(this.#programs.scenery);
    gl.bindVertexArray(this.#land.array);
    gl.drawArrays(gl.TRIANGLES, 0, this.#land.corners);
    gl.useProgram(this.#programs.sky);
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    this.#drawSprites(world.sprites);
    if (!held.models.length) return;
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#drawModels(held.models);
    this.#drawSprites(held.sprites);
  }

  /** Fills the shaders' block `Scene`, in its order. */
  #describe({ frame: [ahead, left, up, eye], halfWidth, halfHeight }, time, smokes, lamp) {
    const { width, height, texel, corner } = this.scenery.light;
    // prettier-ignore
    this.#scene.set([
      ...eye, time, ...ahead, smokes.length, ...scale(left, -1), halfWidth, ...up, halfHeight,
      1 / (width * texel), 1 / (height * texel), corner, texel, ...lamp.at, lamp.power,
      RULES.smoke_radius, RULES.smoke_depth,
    ]);
    smokes.forEach((centre, at) => this.#scene.set(centre, SCENE_FLOATS + 4 * at));
    this.#gl.bufferData(this.#gl.UNIFORM_BUFFER, this.#scene, this.#gl.STREAM_DRAW);
  }

  #drawModels(instances) {
    const gl = this.#gl;
    for (const { model, frame, tint } of instances) this.#models[model].batch.push(...frame, tint);
    gl.enable(gl.CULL_FACE);
    gl.useProgram(this.#programs.models);
    for (const { array, buffer, batch, corners } of Object.values(this.#models)) {
      if (!batch.count) continue;
      gl.bindVertexArray(array);
      gl.drawArraysInstanced(gl.TRIANGLES, 0, corners, batch.flush(gl, buffer));
    }
  }

  #drawSprites(sprites) {
    if (!sprites.length) return;
    const gl = this.#gl;
    const { array, buffer, batch } = this.#sprites;
    for (const { at, u, v, colour, sprite, glows } of sprites) batch.push(at, u, v, colour, [sprite, glows ? 1 : 0]);
    gl.useProgram(this.#programs.sprites);
    gl.bindVertexArray(array);
    gl.disable(gl.CULL_FACE);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.enable(gl.POLYGON_OFFSET_FILL); // paint lies in the very plane of its wall
    gl.polygonOffset(-1, -4);
    gl.depthMask(false);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, batch.flush(gl, buffer));
    gl.depthMask(true);
    gl.disable(gl.POLYGON_OFFSET_FILL);
    gl.disable(gl.BLEND);
  }

  #link(sources) {
    const gl = this.#gl;
    const program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, at) => {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, sources[at]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error([gl.getProgramInfoLog(program), ...shaders.map((each) => gl.getShaderInfoLog(each))].join(" "));
    }
    gl.useProgram(program);
    SAMPLERS.forEach((name, unit) => gl.uniform1i(gl.getUniformLocation(program, name), unit));
    return program;
  }

  #loadTextures() {
    const gl = this.#gl;
    const bind = (name, target, filter) => {
      gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf(name));
      gl.bindTexture(target, gl.createTexture());
      gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, filter);
    };
    bind("materials", gl.TEXTURE_2D_ARRAY, gl.LINEAR_MIPMAP_LINEAR);
    const layers = Object.keys(MATERIALS).length;
    gl.texImage3D(gl.TEXTURE_2D_ARRAY, 0, gl.R8, SIZE, SIZE, layers, 0, gl.RED, gl.UNSIGNED_BYTE, paintMaterials());
    gl.generateMipmap(gl.TEXTURE_2D_ARRAY);
    // The page turns antialiasing off where no GPU draws, and this filter costs as dearly there.
    const sharp = gl.getContextAttributes()?.antialias && gl.getExtension("EXT_texture_filter_anisotropic");
    if (sharp) gl.texParameterf(gl.TEXTURE_2D_ARRAY, sharp.TEXTURE_MAX_ANISOTROPY_EXT, 8);
    bind("sprites", gl.TEXTURE_2D, gl.LINEAR_MIPMAP_LINEAR);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, paintSprites());
    gl.generateMipmap(gl.TEXTURE_2D);
    bind("lightMap", gl.TEXTURE_2D, gl.LINEAR);
  }

  #array() {
    const array = this.#gl.createVertexArray();
    this.#gl.bindVertexArray(array);
    return array;
  }

  /** Gives the bound vertex array a buffer of attributes with these sizes. A divisor of 1 means one for each instance. */
  #buffer(sizes, first, divisor) {
    const gl = this.#gl;
    const [buffer, stride] = [gl.createBuffer(), 4 * sizes.reduce((sum, size) => sum + size)];
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    let offset = 0;
    sizes.forEach((size, at) => {
      gl.enableVertexAttribArray(first + at);
      gl.vertexAttribPointer(first + at, size, gl.FLOAT, false, stride, offset);
      gl.vertexAttribDivisor(first + at, divisor);
      offset += 4 * size;
    });
    return buffer;
  }
}
