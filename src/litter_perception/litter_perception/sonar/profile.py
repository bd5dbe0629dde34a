"""What a sonar's messages leave unsaid: its aperture, and the layout of plain images."""

from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from litter_perception.errors import SettingsError
from litter_perception.geometry.sonar import Axes
from litter_perception.settings import Settings
from litter_perception.sonar.intensity import Intensity

SHIPPED_PROFILES = Path(__file__).parents[1] / "data" / "sonar_profiles"


class SonarProfile(Settings):
    aperture_deg: float | None = Field(
        None, gt=0, le=90, description="The full vertical opening; by default the message's."
    )
    mirrored: bool = Field(False, description="Whether port and starboard arrive swapped.")
    first_beam_to_port: bool = Field(
        False, description="Whether that holds whatever a message's beam directions say."
    )
    data_order: Literal["auto", "range_major", "beam_major"] = Field(
        "auto", description="`range_major` is `[range][beam]`."
    )
    intensity: Literal["auto", "grey", "amplitude", "decibels"] = Field(
        "auto", description="`auto` is `decibels` for a float ProjectedSonarImage, else `grey`."
    )

    image_layout: Literal["fan", "polar"] = Field("fan", description="What a plain image shows.")
    axes: Axes = Field("x_forward", description="The TF frame's, where a message does not say.")
    field_of_view_deg: float = Field(30.0, ge=1, le=180, description="Of a plain image.")
    min_range_m: float = Field(0.0, ge=0, description="Of a plain image.")
    max_range_m: float | None = Field(
        None, ge=0.1, le=10_000, description="Of a plain image; without it a fan has no metres."
    )
    beam_spacing: Literal["angle", "sine"] = Field(
        "angle", description="In what the beams of a polar image are evenly spaced."
    )
    apex: Literal["auto", "bottom", "top"] = Field("auto", description="Where a fan's sonar is.")
    far_range_first: bool = Field(False, description="Whether a polar image starts far away.")
    apex_px: tuple[float, float] | None = Field(
        None, description="The sonar's x and y in a fan that does not fill its picture."
    )
    metres_per_px: float | None = Field(None, gt=0, description="The scale of such a fan.")

    @model_validator(mode="after")
    def _check_geometry(self) -> "SonarProfile":
        if (self.apex_px is None) != (self.metres_per_px is None):
            raise ValueError("give both apex_px and metres_per_px, or neither")
        if self.max_range_m is None:
            if self.image_layout == "polar" or self.apex_px is not None:
                raise ValueError("a polar image, or a fan with apex_px, needs max_range_m")
        elif self.max_range_m <= self.min_range_m:
            raise ValueError("max_range_m must be greater than min_range_m")
        return self

    def intensity_or(self, usual: Intensity) -> Intensity:
        return usual if self.intensity == "auto" else self.intensity

    def axes_or(self, usual: Axes) -> Axes:
        """`usual` is what a message's definition lays down, and holds unless `axes` is given."""
        return self.axes if "axes" in self.model_fields_set else usual


def load_profile(name_or_path: str | Path) -> SonarProfile:
    shipped = {path.stem: path for path in SHIPPED_PROFILES.glob("*.yaml")}
    path = shipped.get(str(name_or_path), Path(name_or_path).expanduser())
    if not path.is_file():
        raise SettingsError(
            f"the sonar profile '{name_or_path}' is neither a YAML file "
            f"nor one of {', '.join(sorted(shipped))}"
        )
    return SonarProfile.from_yaml(path)
