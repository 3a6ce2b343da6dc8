format: 1
name: follow-camera
title: What should a third-person camera do when something is in the way?
description: >-
  Participants run an avatar through a hedged garden with three cameras: one pulls in past
  obstacles, one rises over them, and one lets them hide the avatar.
seed: 12
slots: 24
input: {mouse: {deg_per_count: 0.05}}
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about the camera in third-person video games. You will run a character through a garden seven times, and rate the camera. It takes about 10 minutes.

      The motion makes some people dizzy or sick. You may stop at any time, without giving a reason: press the End key. Any motion then stops at once.

      Your answers and the keys or controls that you use are stored under a code, not under your name.
  - questionnaire: about-you
    title: About you
    items:
      - {id: age, type: number, prompt: "How old are you, in years?", min: 18, max: 99, whole: true, required: false}
      - id: sex
        type: choice
        prompt: What is your sex?
        options: {female: Female, male: Male, other: Another, unsaid: I prefer not to say}
      - id: gaming
        type: choice
        prompt: How often do you play 3D video games with a mouse and keyboard?
        options: {never: Never, yearly: A few times a year, monthly: Monthly, weekly: Weekly or more}
    simulate: {ratings: {age: 28}, spread: 5}

  - title: Run to the flag
    instructions: |
      Run with W, A, S and D, and swing the camera with the mouse. Follow the yellow marker from gate to gate, until you reach the chequered flag. Be quick, but try not to run into anything.

      The first run is for practice.
  # On so short an arm, little comes between the camera and the avatar, so no response becomes familiar.
  - part: practice
    practice: true
    task: explore
    scene: {kind: course, layout: 9, waypoints: 6, obstacles: 0}
    camera: {kind: follow, speed_m_s: 3, arm_m: 1.8, shoulder_m: 0.4}
    until: {goal: true, time_s: 90}

  - instructions: Now come six longer runs. The camera does not always behave in the same way. After each run, say what you thought of it.
  - part: runs
    task: explore
    scene: {kind: course, layout: $layout}
    camera: {kind: follow, speed_m_s: 3, arm_m: 5, occlusion: $camera}
    until: {goal: true, time_s: 120}
    factors:
      camera: {levels: [pull_in, rise, ignore], blocked: williams}
      layout: [1, 2]
    ask:
      items:
        - {id: overview, prompt: "I could always see where I was going.", points: 7, labels: &agree [Strongly disagree, Strongly agree]}
        - {id: calm, prompt: "The camera moved calmly.", points: 7, labels: *agree}
        - {id: liking, prompt: "I would like to play a game with this camera.", points: 7, labels: *agree}
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate:
      ratings: 4.5
      noise: 0.9
      effect_spread: 0.5
      when:
        - {where: {camera: ignore}, ratings: {overview: 3, calm: 5.5, liking: 3.5}}
        - {where: {camera: rise}, ratings: {overview: 5, calm: 3.5, liking: 4.3}}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: comments, type: text, prompt: "Is there anything that you would like to tell us?"}

analysis:
  - {kind: pairwise, title: Which camera people would like to play with, part: runs, value: liking, within: camera, correction: holm}
  - {kind: likert, title: All ratings, part: runs, within: camera, reliability: false, grid: true}
  # A run that reaches its time limit is treated as censored.
  - {kind: wilcoxon, title: Time and collisions, part: runs, value: [time_s, collisions], within: camera, correction: holm, exact: true}
  - {kind: descriptives, title: What each camera did, part: runs, value: [occluded_share, camera_distance_m, path_length_m, reached_goal], by: camera}
