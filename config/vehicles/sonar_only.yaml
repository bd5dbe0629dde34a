# Water too turbid for a camera. Every target's handling is `inspect`, since sonar alone confuses
# rocks with litter.

/**/camera_segmenter:
  ros__parameters:
    topic: none

/**/sonar_segmenter:
  ros__parameters:
    topic: /gemini/sonar_image
    profile: gemini
