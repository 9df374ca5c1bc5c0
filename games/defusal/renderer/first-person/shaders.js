// The GLSL programs. All share the camera, the light and the air, so that smoke hides everything alike.

import { unit } from "./geometry.js";
import { SUN_SLOPE } from "./scenery.js";

export const MAX_SMOKES = 16;

const SCENE = `#version 300 es
precision highp float;
precision highp sampler2DArray;
layout(std140) uniform Scene {
  vec3 eye; float time;
  vec3 ahead; float smokeCount;
  vec3 right; float halfWidth; // of the picture, one metre ahead
  vec3 up; float halfHeight;
  vec2 lightScale; float lightCorner; float lightTexel;
  vec3 lamp; float lampPower; // the brightest flash
  float smokeRadius; float smokeDepth;
  vec4 smokes[${MAX_SMOKES}];
};
const vec3 SUN = vec3(${unit([-0.8, -1.2, Math.SQRT2 * SUN_SLOPE])});
`;

const VERTEX = `${SCENE}
const float NEAR = 0.04;
vec4 project(vec3 place) {
  vec3 to = place - eye;
  float depth = dot(to, ahead);
  return vec4(dot(to, right) / halfWidth, dot(to, up) / halfHeight, depth * 0.99999 - 2.0 * NEAR, depth);
}
`;

const FRAGMENT = `${SCENE}
uniform sampler2DArray materials;
uniform sampler2D lightMap, sprites;
out vec4 pixel;
const vec3 HAZE = vec3(0.74, 0.76, 0.78);

float clouds(vec2 at) { return textureLod(materials, vec3(at, 0.0), 0.0).r; }

// The share of the sun and of the sky that reaches a point.
vec2 exposure(vec3 place, vec3 normal) {
  vec2 heights = textureLod(lightMap, (place.xy + normal.xy * lightTexel * 1.5 - lightCorner) * lightScale, 0.0).rg;
  float sun = smoothstep(-0.55, 0.1, place.z - heights.x);
  float buried = max(heights.y - place.z, 0.0);
  return vec2(sun, 1.0 - 0.62 * buried / (buried + 1.6));
}

vec3 light(vec3 place, vec3 normal, vec2 exposed) {
  vec3 sky = mix(vec3(0.47, 0.40, 0.32), vec3(0.37, 0.41, 0.5), 0.5 + 0.5 * normal.z) * (1.0 + 0.16 * normal.x);
  vec3 toLamp = lamp - place;
  return sky * exposed.y + vec3(1.35, 1.17, 0.9) * exposed.x * max(dot(normal, SUN), 0.0)
    + vec3(1.0, 0.75, 0.4) * lampPower / (0.6 + dot(toLamp, toLamp));
}

// The colour and cover of the smoke before a point. It is solid wherever the rules block sight, with a ragged rim.
vec4 smoke(vec3 way, float far) {
  vec4 sum = vec4(0.0);
  for (int at = 0; at < int(smokeCount); at++) {
    vec3 to = smokes[at].xyz - eye;
    float middle = dot(to, way), off = dot(to, to) - middle * middle, rim = smokeRadius + 0.75;
    if (off > rim * rim) continue;
    float outer = sqrt(rim * rim - off), inner = sqrt(max(smokeRadius * smokeRadius - off, 0.0));
    vec3 skin = (way * max(middle - outer, 1.0) - to) / rim;
    float billow = clouds(vec2(skin.x + skin.y * 0.6, skin.z - skin.y * 0.4) * 0.33 - vec2(0.004, 0.012) * time);
    billow = smoothstep(0.33, 0.67, billow);
    float core = (min(middle + inner, far) - max(middle - inner, 0.0)) / smokeDepth;
    float nearest = distance(way * clamp(middle, 0.0, far), to);
    float wisps = (1.0 - smoothstep(smokeRadius - 0.25, smokeRadius + 0.1 + 0.65 * billow, nearest)) * min(far * 0.5, 1.0);
    float cover = clamp(max(core, wisps), 0.0, 1.0) * (1.0 - sum.a);
    sum += vec4(vec3(0.98, 0.98, 1.0) * (0.33 + 0.26 * billow + 0.22 * dot(skin, SUN)), 1.0) * cover;
  }
  return sum;
}

vec3 onScreen(vec3 colour) { return sqrt(colour * 1.25 / (1.0 + 0.42 * colour)); }

vec4 throughAir(vec3 colour, vec3 place) {
  float far = distance(place, eye);
  vec4 smoked = smoke((place - eye) / far, far);
  return vec4(onScreen(mix(colour, HAZE, far / (far + 420.0)) * (1.0 - smoked.a) + smoked.rgb), 1.0);
}
`;

const MESH =
  "layout(location = 0) in vec3 corner; layout(location = 1) in vec3 facing; layout(location = 2) in vec3 paint; layout(location = 3) in vec3 finish;";
const SURFACE = "vec3 place, normal, colour, surface;";

/** Each is a vertex shader and a fragment shader. */
export const PROGRAMS = {
  // Its surface is a place in a material, and that material's layer.
  scenery: [
    `${VERTEX} ${MESH} out ${SURFACE}
    void main() {
      place = corner; normal = facing; colour = paint; surface = finish;
      gl_Position = project(place);
    }`,
    `${FRAGMENT} in ${SURFACE}
    void main() {
      float level = texture(materials, surface).r;
      float stain = 0.72 + 0.56 * clouds((place.xy + place.z * vec2(0.7, -0.6)) * 0.043);
      pixel = throughAir(colour * level * level * stain * light(place, normal, exposure(place, normal)), place);
    }`,
  ],

  // Its surface is how much it takes of its instance's tint, how glossy it is, and how much it glows.
  models: [
    `${VERTEX} ${MESH} layout(location = 4) in mat4x3 frame; layout(location = 8) in vec3 tint; out ${SURFACE}
    void main() {
      vec3 squares = vec3(dot(frame[0], frame[0]), dot(frame[1], frame[1]), dot(frame[2], frame[2]));
      place = frame * vec4(corner, 1.0); normal = frame * vec4(facing / squares, 0.0);
      colour = paint * mix(vec3(1.0), tint, finish.x); surface = finish;
      gl_Position = project(place);
    }`,
    `${FRAGMENT} in ${SURFACE}
    void main() {
      vec3 out_ = normalize(normal), back = normalize(eye - place);
      vec2 exposed = exposure(place, vec3(0.0));
      vec3 mirrored = reflect(-back, out_);
      float shine = pow(max(dot(mirrored, SUN), 0.0), 18.0) * exposed.x + 0.16 * smoothstep(-0.2, 0.9, mirrored.z);
      vec3 lit = light(place, out_, vec2(exposed.x, 1.0)) + 0.3 * max(dot(out_, back), 0.0); // so no corner hides a body
      pixel = throughAir(colour * mix(lit, vec3(1.6), surface.z) + shine * surface.y, place);
    }`,
  ],

  sky: [
    `${VERTEX} out vec3 ray;
    void main() {
      vec2 at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
      ray = ahead + right * at.x * halfWidth + up * at.y * halfHeight;
      gl_Position = vec4(at, 1.0, 1.0);
    }`,
    `${FRAGMENT} in vec3 ray;
    void main() {
      vec3 way = normalize(ray);
      float height = max(way.z, 0.0), toSun = max(dot(way, SUN), 0.0);
      vec3 colour = mix(HAZE, vec3(0.07, 0.22, 0.62), pow(height, 0.45));
      float cloud = clouds(way.xy / (height + 0.22) * 0.13 + time * 0.0012);
      vec3 white = vec3(1.15, 1.12, 1.08) - smoothstep(0.58, 0.8, cloud) * vec3(0.5, 0.46, 0.38);
      colour = mix(colour, white, smoothstep(0.5, 0.66, cloud) * min(height * 5.0, 0.92));
      colour += vec3(1.0, 0.85, 0.6) * (0.35 * pow(toSun, 24.0) + 5.0 * smoothstep(0.9988, 0.9996, toSun));
      colour = mix(colour, vec3(0.36, 0.33, 0.27), smoothstep(0.0, 0.25, -way.z));
      vec4 smoked = smoke(way, 1e4);
      pixel = vec4(onScreen(colour * (1.0 - smoked.a) + smoked.rgb), 1.0);
    }`,
  ],

  // A flat picture with axes u and v. One that glows adds its light, and any other is lit like the scenery.
  sprites: [
    `${VERTEX}
    layout(location = 0) in vec3 centre; layout(location = 1) in vec3 u; layout(location = 2) in vec3 v;
    layout(location = 3) in vec4 paint; layout(location = 4) in vec2 cellAndGlow;
    out vec3 place, normal; out vec4 colour; out vec2 texel; out float glows;
    void main() {
      vec2 at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
      place = centre + u * at.x + v * at.y; normal = normalize(cross(u, v)); colour = paint; glows = cellAndGlow.y;
      texel = (vec2(mod(cellAndGlow.x, 4.0), floor(cellAndGlow.x / 4.0)) + 0.5 + at * vec2(0.49, -0.49)) / 4.0;
      gl_Position = project(place);
    }`,
    `${FRAGMENT} in vec3 place, normal; in vec4 colour; in vec2 texel; in float glows;
    void main() {
      float far = distance(place, eye);
      float cover = texture(sprites, texel).a * colour.a * (1.0 - smoke((place - eye) / far, far).a);
      vec3 lit = glows > 0.5 ? vec3(1.6) : light(place, normal, exposure(place, normal));
      pixel = vec4(onScreen(colour.rgb * lit), 1.0 - 0.8 * glows) * cover;
    }`,
  ],
};
