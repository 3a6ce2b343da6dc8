// Meshes. Options: PROPS (how many are placed at once), TEXTURE, CUTOUT, FOG.

uniform vec4 values[11];  // The rows of the projection, and then:
#define EYE values[4].xyz
#define TOWARDS values[5].xyz
#define SUN values[6].rgb
#define SKY values[7].rgb
#define GROUND values[8].rgb
#define HAZE values[9].rgb
#define HAZE_PER_M values[10].x
#define HAZE_START_M values[10].y

centroid varying vec4 shade;  // Else it is carried past a thin triangle, and edges sparkle.
#ifdef TEXTURE
varying vec2 spot;
#endif
#ifdef FOG
varying vec3 ray;
#endif

#ifdef VERTEX
attribute vec4 position;  // w is the number of the prop.
attribute vec4 color;
attribute vec2 uv;
attribute vec3 normal;  // Zero where the mesh is unlit.

#ifdef PROPS
uniform vec4 props[4 * PROPS];  // For each: three rows of a matrix, and a tint.
#endif

void main() {
    vec3 point = position.xyz;
    vec3 facing = normal;
    shade = color;
#ifdef PROPS
    int first = 4 * int(position.w + 0.5);
    vec4 x = props[first], y = props[first + 1], z = props[first + 2];
    shade *= props[first + 3];
    vec4 local = vec4(point, 1.0);
    point = vec3(dot(x, local), dot(y, local), dot(z, local));
    // Dividing by the squared stretch keeps normals square to a stretched surface.
    facing /= max(x.xyz * x.xyz + y.xyz * y.xyz + z.xyz * z.xyz, 1e-12);
    facing = vec3(dot(x.xyz, facing), dot(y.xyz, facing), dot(z.xyz, facing));
    facing *= inversesqrt(max(dot(facing, facing), 1e-24));
#endif
    vec3 light = mix(GROUND, SKY, 0.5 + 0.5 * facing.z) + SUN * max(dot(facing, TOWARDS), 0.0);
    shade.rgb *= mix(vec3(1.0), light, dot(normal, normal));
    vec4 seen = vec4(point - EYE, 1.0);
    gl_Position = vec4(
        dot(values[0], seen), dot(values[1], seen), dot(values[2], seen), dot(values[3], seen));
#ifdef TEXTURE
    spot = vec2(uv.x, 1.0 - uv.y);
#endif
#ifdef FOG
    ray = seen.xyz;
#endif
}
#endif

#ifdef FRAGMENT
uniform sampler2D image;

void main() {
    vec4 result = shade;
#ifdef TEXTURE
    result *= texture2D(image, spot);
#endif
#ifdef CUTOUT
    if (result.a < 0.5) discard;
#endif
#ifdef FOG
    float share = clamp((length(ray) - HAZE_START_M) * HAZE_PER_M, 0.0, 1.0);
    result.rgb = mix(result.rgb, HAZE, share);
#endif
    gl_FragColor = result;
}
#endif
