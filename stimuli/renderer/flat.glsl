// An image in the middle of the view.

varying vec2 spot;

#ifdef VERTEX
attribute vec2 position;
uniform vec4 values[1];  // Shares of the view's width and height; 1 if rows run up, else -1.

void main() {
    spot = 0.5 + 0.5 * position * vec2(1.0, values[0].z);
    gl_Position = vec4(position * values[0].xy, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
uniform sampler2D image;

void main() {
    gl_FragColor = vec4(texture2D(image, spot).rgb, 1.0);
}
#endif
