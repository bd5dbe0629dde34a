"""The names of the files in a result folder."""

SURVEY_FILE = "survey.json"
REVIEW_FILE = "review.json"
REPORT_FILE = "report.html"
TARGETS_FILE = "targets.csv"
KINDS_FILE = "kinds.csv"
GEOJSON_FILE = "targets.geojson"
KML_FILE = "targets.kml"
VIDEO_FILE = "dive.mp4"
PARTIAL_FILE = "PARTIAL"
POSTER_FILE = "pictures/poster.jpg"


def picture_file(target_id: int, sensor: str) -> str:
    return f"pictures/{target_id}-{sensor}.jpg"
