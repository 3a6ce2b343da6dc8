format: 1
name: aiming-latency
title: How much does latency cost in aiming, and when is it noticed?
description: >-
  Participants shoot still targets and track moving ones with the mouse, with 0 to 150 ms of added
  delay, and rate how directly the view responded.
seed: 14
slots: 24
input: {mouse: {deg_per_count: 0.05}}
display: {fov_deg: 60}
safety:
  sickness: {points: 7, stop_at: 5}

flow:
  # Put the wording that your ethics board approved in place of this.
  - consent: |
      This study is about aiming with a mouse in video games. You will click on targets and follow moving ones. It takes about 10 minutes.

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

  - title: Hit the targets
    instructions: |
      Move the mouse to bring the cross onto the red and white target, and click. A new target then appears. Be as quick as you can without missing.

      The mouse may feel different from round to round. The first round is for practice.
  - part: practice
    practice: true
    task: explore
    scene: {kind: targets, count: 12}
    camera: &aim {kind: free, speed_m_s: 0}
    view: {crosshair: true}
    until: {goal: true}
  # The delays are whole frames at 60, 120 and 240 Hz.
  - part: hitting
    task: explore
    scene: {kind: targets, size_deg: $size, count: 15}
    camera: *aim
    view: &delayed {crosshair: true, delay_s: $delay_ms}
    until: {goal: true}
    factors:
      delay_ms: &delays {levels: {0: 0, 50: 0.05, 100: 0.1, 150: 0.15}, blocked: williams}
      size: {levels: {small: 2, large: 4}}
    ask:
      prompt: The next round starts when you press Enter.
      items:
        - {id: responsiveness, prompt: "The view followed my hand at once.", points: 7, labels: [Strongly disagree, Strongly agree]}
    # Made-up people, to try the analysis on. These numbers are not findings.
    simulate:
      ratings: 6
      effect_spread: 0.5
      when:
        - {where: {delay_ms: 50}, ratings: 5.5}
        - {where: {delay_ms: 100}, ratings: 4.3}
        - {where: {delay_ms: 150}, ratings: 3}

  - title: Follow the target
    instructions: Now the target moves. Keep the cross on it for as much of the time as you can. It turns yellow while you are on it. There is no need to click.
  - part: tracking
    task: explore
    scene: {kind: targets, mode: track, size_deg: 4, speed_deg_s: 15, count: 1, lasts_s: 20}
    camera: *aim
    view: *delayed
    until: {goal: true}
    factors:
      delay_ms: *delays
    ask: {prompt: The next round starts when you press Enter.}
  - questionnaire: closing
    title: Nearly done
    items:
      - {id: comments, type: text, prompt: "Is there anything that you would like to tell us?"}

analysis:
  - {kind: anova, title: Time for each target, part: hitting, value: time_per_target_s, within: [delay_ms, size]}
  - kind: pairwise
    title: What each delay costs in hitting
    part: hitting
    value: [time_per_target_s, hit_share]
    within: delay_ms
    contrasts: &against-none [[50, 0], [100, 0], [150, 0]]
    correction: holm
  - {kind: pairwise, title: What each delay costs in tracking, part: tracking, value: on_target_share, within: delay_ms, contrasts: *against-none, correction: holm}
  - {kind: wilcoxon, title: Which delays are noticed, part: hitting, value: responsiveness, within: delay_ms, contrasts: *against-none, correction: holm, exact: true}
  - {kind: descriptives, title: The delay that was achieved, part: hitting, value: delay_achieved_s, by: delay_ms}
