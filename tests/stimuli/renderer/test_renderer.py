"""What is drawn is checked in the pixels, against geometry that is worked out here."""

import math
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from camstudy.core.kinds import Spec
from camstudy.core.params import Params
from camstudy.stimuli.camera import CAMERAS, Camera
from camstudy.stimuli.geometry import shadows, shapes, textures
from camstudy.stimuli.geometry.model import (
    Fog,
    Light,
    Model,
    Picture,
    Placement,
    Sky,
    Texture,
    between,
)
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.renderer.offscreen import offscreen
from camstudy.stimuli.scene import SCENES, Scene
from support.models import BLUE, GREEN, RED, YELLOW, quarters_png, write_panel, write_ramp

pytestmark = pytest.mark.usefixtures("xvfb")

NIGHT = Sky("#000000", "#000000")
BEACONS = [(8.0, 0.0, 1.6), (7.0, 1.2, 2.3), (9.0, -1.5, 0.7)]
"""Where a red, a green and a blue ball hang."""


class Beacons(Scene):
    kind = "beacons"

    def model(self):
        balls = zip(BEACONS, np.eye(3), strict=True)
        return Model([shapes.sphere(0.12, c).moved(*at).unlit() for at, c in balls], sky=NIGHT)


class Tumbling(Camera):
    """Changes one part of its pose in each second, and then all at once."""

    kind = "tumbling"
    t_s = 0.0

    def step(self, dt_s, controls):
        self.t_s += dt_s
        change = np.array([1.5, -0.6, 0.5, 7, -6, 25])
        which = np.vstack([np.zeros(6), np.eye(6), np.ones(6)])[round(self.t_s)]
        return Pose(*(np.array([0, 0, 1.6, 0, 0, 0]) + change * which))


@pytest.fixture
def studio():
    with offscreen("medium") as opened:
        yield opened


def centre_of(channel):
    rows, columns = np.indices(channel.shape) + 0.5
    return np.average(columns, weights=channel), np.average(rows, weights=channel)


def pinhole(logged, point, size, fov_deg):
    angles = logged["heading_deg"], -logged["pitch_deg"], logged["roll_deg"]
    eye = logged["x_m"], logged["y_m"], logged["z_m"]
    rotation = Rotation.from_euler("ZYX", angles, degrees=True)
    ahead, left, up = rotation.inv().apply(np.subtract(point, eye))
    focal = size[1] / 2 / math.tan(math.radians(fov_deg / 2))
    return size[0] / 2 - focal * left / ahead, size[1] / 2 - focal * up / ahead


@pytest.mark.parametrize(
    "camera, size, fov_deg",
    [
        (Spec(Tumbling, Params()), (480, 300), 60),
        (Spec(Tumbling, Params()), (300, 400), 75),
        (Spec(Tumbling, Params()), (700, 300), 45),
        (CAMERAS.spec({"kind": "gait", "mode": "run"}), (480, 300), 60),
    ],
)
def test_the_picture_moves_as_the_logged_pose_says(studio, camera, size, fov_deg):
    end_s, rate_hz = (7, 1) if camera.cls is Tumbling else (0.7, 10)
    recipe = Recipe(Spec(Beacons, Params()), camera, until_time_s=end_s)
    places = set()
    for shown in Presentation(recipe, Lens(fov_deg, size[0] / size[1])).play(rate_hz):
        logged = dict(zip(shown.columns, shown.row(), strict=True))
        (pixels,) = studio.each([shown], size)
        for channel, point in enumerate(BEACONS):
            seen = centre_of(pixels[..., channel])
            assert math.dist(seen, pinhole(logged, point, size, fov_deg)) < 0.3
        places.add(tuple(np.round(seen)))
    assert len(places) == 8


def test_the_renderer_draws_the_pose_that_is_seen(studio):
    shown = Presentation(Recipe(Spec(Beacons, Params()), CAMERAS.spec("fixed")))
    frame, packed = studio.packer.frame(shown)
    # The camera looks to the left from 1 m up. The head leans to its right and turns back ahead.
    frame = frame._replace(pose=Pose(0, 0, 1, 90), correction=Pose(0.3, -0.5, 0.6, -85, 4, 10))
    eye = dict(zip(Pose._fields, (0.5, 0.3, 1.6, 5, 4, 10), strict=True))
    (pixels,) = studio.frames([(frame, packed)], (480, 300))
    for channel, point in enumerate(BEACONS):
        assert math.dist(centre_of(pixels[..., channel]), pinhole(eye, point, (480, 300), 60)) < 0.3


def test_copies_of_a_frame_and_its_packed_scene_are_enough_to_draw_it(studio):
    recipe = Recipe(SCENES.spec("course"), CAMERAS.spec("follow"), until_time_s=2)
    *_, shown = Presentation(recipe).play(10)
    sent = pickle.dumps(studio.packer.frame(shown))
    for live in (b"stimuli.scene", b"stimuli.camera", b"stimuli.presentation", b"Mesh\x94"):
        assert live not in sent
    copied = studio.frames([pickle.loads(sent)], (160, 100))
    assert np.array_equal(copied, studio.each([shown], (160, 100)))


def test_a_scene_may_change_between_a_picture_and_its_model(studio):
    class Titled(Beacons):
        titled = True

        def picture(self):
            return Picture(np.full((1, 1, 3), 90, np.uint8)) if self.titled else None

    shown = Presentation(Recipe(Spec(Titled, Params()), CAMERAS.spec("fixed")))
    for shown.scene.titled, brightest in [(True, 90), (False, 255), (True, 90)]:
        assert studio.each([shown], (200, 200))[0].max() == brightest


def test_the_route_for_graphics_cards_gives_the_same_picture(studio):
    model = Model([shapes.sphere(1, "#c08040").moved(5, 1, 1)])
    usual = studio.view(model, Pose(), (160, 100))
    studio.renderer.direct = False
    assert np.array_equal(studio.view(model, Pose(), (160, 100)), usual)


def test_hundreds_of_props_are_each_placed_tinted_and_hidden(studio):
    props = {f"p{n}": shapes.box((1, 1, 1)).unlit() for n in range(450)}
    matrix = np.array([[0.2, 0, 0, 9], [0, 0.2, 0, -1.5], [0, 0, 0.2, 0.7], [0, 0, 0, 1]])
    logged = dict.fromkeys(["x_m", "y_m", "z_m", "heading_deg", "pitch_deg", "roll_deg"], 0)
    small = Placement(BEACONS[1], scale=(0.2, 0.2, 0.2), tint=(0, 1, 0, 1))
    for name, where, point in [
        ("p0", Pose(30, 2, 1, 40), (30, 2, 1)),
        ("p230", small, BEACONS[1]),
        ("p449", matrix, BEACONS[2]),
    ]:
        pixels = studio.view(Model([], sky=NIGHT), Pose(), (320, 200), 60, props, {name: where})
        assert math.dist(centre_of(pixels[..., 1]), pinhole(logged, point, (320, 200), 60)) < 0.4
        assert pixels[..., 0].any() == (where is not small)
    with pytest.raises(KeyError, match="`nothing`"):
        studio.view(Model([]), Pose(), (32, 20), 60, props, {"nothing": Pose()})


def test_a_stretched_prop_is_lit_like_the_same_mesh_standing_still(studio):
    ball, where = shapes.sphere(1, "#c08040"), between((5, -0.5, 0), (6, 1.5, 1))
    still = studio.view(Model([ball.placed(where)]), Pose(), (160, 100))
    moving = studio.view(Model([]), Pose(), (160, 100), 60, {"ball": ball}, {"ball": where})
    assert abs(still.astype(int) - moving).max() <= 2
    assert len(np.unique(still[..., 0])) > 40


def test_light_fog_shadows_and_cut_outs_have_their_stated_colours(studio):
    def middle(*meshes, fog=None):
        light = Light((0, 0, 1), (0.4, 0.4, 0.4), (0.2, 0.4, 0.6), (0, 0, 0))
        model = Model(meshes, light, Sky("#ff0000", "#ff0000"), fog)
        return studio.view(model, Pose(0, 0, 10, 0, -90), (33, 33), 5)[16, 16].tolist()

    floor = shapes.height_field(0.0, [-5, 5], [-5, 5])
    clear = floor.moved(z_m=1).textured(Texture(np.zeros((2, 2, 4), np.uint8)))
    assert middle(floor) == middle(clear, floor) == pytest.approx([153, 204, 255], abs=1)
    assert middle(floor, fog=Fog(5, 15)) == pytest.approx([204, 102, 127], abs=1)
    assert middle(shadows.contact_shadow(3), floor) == pytest.approx([77, 102, 127], abs=1)
    assert middle(floor.flipped()) == [255, 0, 0]


def test_the_sky_turns_with_the_view(studio):
    sky = Model([], sky=Sky("#0000ff", "#ffffff"))
    assert studio.view(sky, Pose(pitch_deg=90), (33, 33))[16, 16].tolist() == [0, 0, 255]
    rolled = studio.view(sky, Pose(roll_deg=90), (33, 33))[16, :, 0]
    assert rolled[0] < 100 < rolled[-1] == 255


@pytest.mark.parametrize("quality", ["medium", "high"])
def test_a_distant_pattern_and_a_thin_edge_do_not_shimmer(quality):
    squares = textures.from_colors(np.kron(np.eye(2), np.ones((128, 128)))[..., None].repeat(3, 2))
    floor = shapes.height_field(0.0, [60, 400], [-400, 400]).textured(squares, 0.1).unlit()
    pole = shapes.block((20, -0.09, 6), (20.01, 0.09, 9)).unlit()
    with offscreen(quality) as studio:
        model, steps = Model([floor, pole], sky=NIGHT), np.linspace(0, 0.2, 7)
        frames = np.array([studio.view(model, Pose(0, y, 5), (240, 150))[..., 0] for y in steps])
    assert np.ptp(frames[:, 79:84], axis=0).max() <= 6
    # The pole is 1.17 pixels wide. With one sample in a pixel it would be 1 or 2.
    assert abs(frames[:, 65].sum(axis=1) / 255 - 1.17).max() < 0.26


def corners(pixels, inset):
    return [tuple(pixels[row, column]) for row in (inset, -inset) for column in (inset, -inset)]


def test_textures_of_models_are_the_right_way_round(studio, tmp_path):
    for path, pose, rows in [
        (write_panel(tmp_path / "a.glb"), Pose(2, 0, 1), 40),
        (write_ramp(tmp_path), Pose(2, 0, 1, 90, -90), 20),
    ]:
        scene = SCENES.spec({"kind": "model", "file": str(path), "lit": False}).build(0)
        assert corners(studio.view(scene, pose, (40, rows), 90), 5) == [RED, GREEN, BLUE, YELLOW]


def test_pictures_keep_their_shape_side_by_side(studio, tmp_path):
    (tmp_path / "a.png").write_bytes(quarters_png())
    Image.new("RGB", (999, 111), YELLOW).save(tmp_path / "b.png")
    files = [{"file": str(tmp_path / name), "background": "#404040"} for name in ("a.png", "b.png")]
    recipes = [Recipe(SCENES.spec({"kind": "image", **f}), CAMERAS.spec("fixed")) for f in files]
    left, right = studio.each([Presentation(r) for r in recipes], (90, 50))
    assert corners(left[:, 20:70], 1) == [RED, GREEN, BLUE, YELLOW]
    assert (left[:, :20] == 64).all() and (left[:, 70:] == 64).all()
    assert (right[20:30] == YELLOW).all() and (right[:20] == 64).all()


@pytest.mark.parametrize("direct", [True, False])
def test_drawing_leaves_opengl_as_it_was_and_preparing_shows_nothing(studio, direct):
    from camstudy.stimuli.renderer import opengl
    from camstudy.stimuli.renderer.framebuffer import Framebuffer
    from camstudy.stimuli.renderer.opengl import gl
    from camstudy.stimuli.renderer.renderer import Viewport

    names = """FRAMEBUFFER_BINDING CURRENT_PROGRAM TEXTURE_BINDING_2D ARRAY_BUFFER_BINDING BLEND
        ELEMENT_ARRAY_BUFFER_BINDING BLEND_SRC DEPTH_TEST DEPTH_WRITEMASK CULL_FACE SCISSOR_TEST
        UNPACK_ALIGNMENT ATTRIB_STACK_DEPTH""".split()  # noqa: SIM905
    studio.renderer.direct &= direct
    target = Framebuffer(40, 20)
    target.bind()
    gl.glClearColor(1, 1, 1, 1)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
    gl.glEnable(gl.GL_BLEND)
    before = [opengl.integer(getattr(gl, f"GL_{name}")) for name in names]
    shown = Presentation(Recipe(Spec(Beacons, Params()), CAMERAS.spec("fixed")))
    frame, packed = studio.packer.frame(shown)
    studio.renderer.prepare([(frame, packed)], [Viewport(20, 0, 20, 20)])
    assert target.read().min() == 255
    studio.renderer.draw(frame, packed, Viewport(20, 0, 20, 20))
    assert [opengl.integer(getattr(gl, f"GL_{name}")) for name in names] == before
    assert gl.glGetError() == 0
    gl.glColor3f(1, 0, 0)
    gl.glRectf(-1, -1, -0.5, 1)
    assert target.read()[0, [5, 15, 25]].tolist() == [[255, 0, 0], [255] * 3, [0] * 3]


def test_a_look_is_built_once_and_old_ones_are_freed(studio):
    from camstudy.stimuli.renderer.opengl import gl
    from camstudy.stimuli.renderer.renderer import KEPT_LOOKS

    built = []

    class Numbered(Beacons):
        def look(self):
            return self.seed

        def model(self):
            built.append(self.seed)
            return super().model()

    def buffers_after(seeds):
        for seed in seeds:
            recipe = Recipe(Spec(Numbered, Params()), CAMERAS.spec("fixed"), seed)
            studio.each([Presentation(recipe)], (16, 16))
        return sum(gl.glIsBuffer(name) for name in range(1, 1000))

    full = buffers_after([*range(KEPT_LOOKS)] * 2)
    assert built == [*range(KEPT_LOOKS)]
    assert buffers_after(range(100, 130)) == full


def test_without_a_display_or_xvfb_the_error_says_what_to_install(tmp_path):
    command = [sys.executable, "-m", "camstudy", "render", "locomotion-mode", "--out", tmp_path]
    path = tmp_path / "bin"
    path.mkdir()
    environment = {**os.environ, "DISPLAY": "", "PATH": str(path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "no Xvfb" in done.stderr and "apt install xvfb" in done.stderr
