// The sky, as a rectangle over the whole view, behind everything else.

uniform vec4 values[5];  // Rays to the centre, the right edge and the top edge; zenith; horizon.
varying vec3 ray;

#ifdef VERTEX
attribute vec2 position;

void main() {
    ray = values[0].xyz + position.x * values[1].xyz + position.y * values[2].xyz;
    gl_Position = vec4(position, 0.9999999, 1.0);
}
#endif

#ifdef FRAGMENT
void main() {
    float low = 1.0 - max(normalize(ray).z, 0.0);
    gl_FragColor = mix(values[3], values[4], low * low * low);
}
#endif
