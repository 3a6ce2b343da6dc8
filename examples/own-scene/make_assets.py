"""Writes colonnade.obj, its materials and its texture. A modelling program would do as well."""

from pathlib import Path

from PIL import Image

from camstudy.stimuli.geometry import shapes, textures
from camstudy.stimuli.geometry.model import join

HERE = Path(__file__).parent
MATERIALS = """\
newmtl paving
map_Kd paving.jpg

newmtl stone
Kd 0.93 0.87 0.76

newmtl grass
Kd 0.36 0.5 0.25
"""

paving = textures.tiles("#c2a98a", "#5c5044", count=(4, 4), stagger=0.5)
Image.fromarray(paving.pixels).save(HERE / "paving.jpg", quality=85)

xs, heights = [-2, 3, 8, 20], [0, 0, 0.8, 0.8]
column = shapes.lathe([(0.26, 0), (0.2, 4)], sides=8)
parts = {
    "paving": shapes.height_field(heights, xs, [-3, 3]).textured(paving, 2),
    "stone": join(
        [
            *(column.moved(x, y) for x in range(2, 20, 3) for y in (-2.6, 2.6)),
            *(shapes.block((1, y - 0.3, 4), (18, y + 0.3, 4.4)) for y in (-2.6, 2.6)),
            shapes.lathe([(0.7, 0.8), (0.45, 5), (0, 5.6)], sides=4).moved(19),
        ]
    ),
    "grass": shapes.height_field(-0.1, [-300, 300], [-300, 300]),
}

lines, first = ["mtllib colonnade.mtl"], 1
for name, mesh in parts.items():
    lines += [f"v {x:.4g} {z:.4g} {-y + 0:.4g}" for x, y, z in mesh.vertices.round(4)]  # Y is up.
    lines += [f"vt {u:.4g} {v:.4g}" for u, v in mesh.uv] if mesh.texture else []
    lines.append(f"usemtl {name}")
    corner = "{0}/{0}" if mesh.texture else "{0}"
    lines += ["f " + " ".join(map(corner.format, face)) for face in mesh.faces + first]
    first += len(mesh.vertices)
(HERE / "colonnade.obj").write_text("\n".join(lines) + "\n")
(HERE / "colonnade.mtl").write_text(MATERIALS)
