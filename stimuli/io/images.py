"""Reading users' images."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps

from camstudy.core.errors import UserError
from camstudy.core.files import read_bytes
from camstudy.stimuli.geometry.model import Pixels

LIMIT_MB = 200
LIMIT_PIXELS = 8192 * 8192
FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "TGA")


def read_image(path: Path) -> Pixels:
    """Read an image as upright sRGB pixels, with a fourth channel if any part is transparent."""
    return decode_image(read_bytes(path, LIMIT_MB), str(path))


def decode_image(data: bytes, place: str) -> Pixels:
    """Decode an image from bytes, as ``read_image`` does. ``place`` names it in errors."""
    too_large = UserError(
        f"the image has more than the limit of {LIMIT_PIXELS:,} pixels",
        place=place,
        remedy="Scale it down.",
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
            if image.width * image.height > LIMIT_PIXELS:
                raise too_large
            if image.mode == "F" or (image.mode == "I" and image.format == "TIFF"):
                raise UserError(
                    "the image holds floating-point, signed or 32-bit numbers, "
                    "and does not say which of them is white",
                    place=place,
                    remedy="Save it with 8 or 16 bits for each channel.",
                )
            pixels = np.asarray(_srgb(ImageOps.exif_transpose(image)))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise UserError(
            "this is not an image that can be read, or it is damaged",
            place=place,
            remedy="Save it again as PNG or JPEG.",
        ) from None
    return pixels if pixels[..., 3].min() < 255 else np.ascontiguousarray(pixels[..., :3])


def flattened(pixels: Pixels, background: str) -> Pixels:
    """Lay an image over a background colour, to remove its transparency."""
    if pixels.shape[2] == 3:
        return pixels
    image = Image.fromarray(pixels)
    ground = Image.new("RGBA", image.size, background)
    return np.asarray(Image.alpha_composite(ground, image).convert("RGB"))


def _srgb(image: Image.Image) -> Image.Image:
    """Convert an image of any mode to RGBA, through its colour profile if it has one."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # Pillow would clip 16-bit greys rather than scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    plain = image.convert("RGBA")
    if not profile:
        return plain
    mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    colours = (image if mode == "CMYK" else plain).convert(mode)
    srgb = ImageCms.createProfile("sRGB")
    try:
        converted = ImageCms.profileToProfile(colours, io.BytesIO(profile), srgb, outputMode="RGB")
    except ImageCms.PyCMSError:
        return plain  # A broken profile is ignored, as browsers do.
    assert converted
    converted.putalpha(plain.getchannel("A"))
    return converted
