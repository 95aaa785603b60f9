"""Reading a map in the format of ROS's map server, by the rules of Nav2's."""

import warnings
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, TiffImagePlugin, UnidentifiedImageError
from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from table_robot.geometry import Pose
from table_robot.settings import yaml_files
from table_robot.settings.validation import Strict, explain, validate
from table_robot.task.occupancy import MOST_CELLS, OccupancyMap
from table_robot.task.room_parts import Angle

FORMATS = "PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF"  # of which none is a program, as EPS is
Share = Annotated[float, Field(ge=0, le=1)]


class MapFile(Strict):
    """A map's YAML file. The map server passes over keys that it does not know, and so do we."""

    model_config = ConfigDict(extra="ignore")

    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.001, le=1)
    origin: tuple[float, float, Angle]
    negate: bool
    occupied_thresh: Share
    free_thresh: Share
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda mode: str(mode).lower())
    ] = "trinary"

    @model_validator(mode="after")
    def _thresholds_are_in_order(self) -> "MapFile":
        if self.mode != "raw" and self.free_thresh > self.occupied_thresh:
            raise ValueError("free_thresh is above occupied_thresh")
        return self

    def free_shades(self) -> NDArray[np.bool_]:
        """For each of the 256 shades of grey, whether the map server makes it a free cell."""
        shades = np.arange(256, dtype=np.float32)
        if self.mode == "raw":
            return shades == 0
        occupancy = shades / 255 if self.negate else 1 - shades / 255
        free = occupancy <= np.float32(self.free_thresh)
        if self.mode == "scale":  # which rounds what lies between the thresholds to whole percents
            half_percent = (self.occupied_thresh - self.free_thresh) / 200
            free |= occupancy < self.free_thresh + half_percent
        return free


def read_map(path: Path) -> OccupancyMap:
    """The map that a YAML file describes. Every cell that is not free is an obstacle."""
    if not path.is_file():
        raise ValueError(f"there is no map {path}")
    if path.suffix.lower() in (".pgm", ".png"):
        raise ValueError(f"{path} is a map's image: name the YAML file beside it")
    about = validate(MapFile, yaml_files.read(path), path)
    picture = path.parent / Path(about.image).expanduser()
    if not picture.is_file():
        raise ValueError(f"{path}: there is no image {picture}{_path_hint(about.image, path)}")
    try:
        shades, opaque = _read_image(picture)
    except (OSError, ValueError, SyntaxError) as error:
        raise ValueError(f"{picture} cannot be read as a map: {explain(error)}") from error
    free = about.free_shades()[shades] & opaque
    x, y, yaw = about.origin
    return OccupancyMap.of(~free[::-1], about.resolution, Pose(x, y, yaw))


def _path_hint(image: str, path: Path) -> str:
    """For a map that was saved on another computer."""
    if (path.parent / (name := PureWindowsPath(image).name)).is_file():
        return f": write `image: {name}` for the one beside this file"
    return ": write / between folders" if "\\" in image else ""


def _read_image(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Each pixel's shade of grey, and whether it is opaque."""
    too_large = ValueError(f"it has more than {MOST_CELLS:,} pixels")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of its size or of damage, which are errors below
            image = Image.open(path, formats=FORMATS)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise ValueError(
            "it is damaged, or not a PGM, PNG, BMP, JPEG, TIFF or GIF of a usual kind: "
            "save it as a PNG"
        ) from error
    with image:
        if image.width * image.height > MOST_CELLS:
            raise too_large
        if why := _oddity(image):
            raise ValueError(f"{why}: save it as a PNG")
        if image.mode.startswith("I"):  # 16 bits, which Pillow would clip rather than scale
            deep = np.asarray(image).astype(np.int32)
            shades = ((deep + 128) // 257).clip(0, 255).astype(np.uint8)
            return shades, deep != image.info.get("transparency", -1)
        if not image.has_transparency_data:
            return np.asarray(image.convert("L")), np.ones((1, 1), bool)
        coloured = image.convert("RGBA")
        return np.asarray(coloured.convert("L")), np.asarray(coloured.getchannel("A")) == 255


def _oddity(image: ImageFile.ImageFile) -> str | None:
    """Why Pillow would give other pixels than the map server's library does, if it would."""
    if image.mode in ("F", "LAB"):
        return "its pixels are floating-point numbers or Lab colours"
    if image.format == "GIF" and image.tile[0][1] != (0, 0, *image.size):
        return "its first layer does not fill it"
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        tags = image.tag_v2
        if image.getexif().get(ExifTags.Base.Orientation) in range(2, 9):
            return "a tag turns or mirrors it, which the map server passes over"
        if image.mode.startswith("I") and (
            image.mode == "I"
            or tags[ExifTags.Base.BitsPerSample][0] != 16
            or not tags.get(ExifTags.Base.PhotometricInterpretation)
        ):
            return "its shades do not run from 0 for black to 255 or 65,535 for white"
    return None
