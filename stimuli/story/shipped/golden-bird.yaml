# A dealer has his porter steal what he came to value, and is outwitted by its
# owner and her granddaughter.
# The lines are polite talk throughout: the plot is only in what can be seen.
format: 1
title: The Golden Bird
duration_s: 80

set:
  room: {size_m: [8.4, 6.6], wall_color: "#a9bfb0"}
  furniture:
    rug: {kind: rug, at_m: [4.2, 3.2], heading_deg: 90, size_m: [2.9, 4.2, 0.01]}
    ada-chair: {kind: armchair, at_m: [3.2, 3.5], heading_deg: -40, color: "#c9a45c"}
    victor-chair: {kind: armchair, at_m: [5.2, 3.5], heading_deg: 220, color: "#c9a45c"}
    tea-table: {kind: round-table, at_m: [4.2, 3.72], size_m: [0.8, 0.8, 0.66]}
    # The screens part the room in three, so that no one place shows the whole story.
    west-screen: {kind: screen, at_m: [2.5, 4.45]}
    east-screen: {kind: screen, at_m: [5.9, 4.45]}
    pedestal: {kind: pedestal, at_m: [1.85, 4.65]}
    chest: {kind: chest, at_m: [6.35, 4.55]}
    urn: {kind: urn, at_m: [5.48, 4.85]}
    fireplace: {kind: fireplace, at_m: [4.2, 6.42], heading_deg: -90}
    landscape: {kind: painting, at_m: [4.2, 6.57], heading_deg: -90, raised_m: 1.5}
    bookcase: {kind: bookcase, at_m: [0.95, 6.41], heading_deg: -90}
    clock: {kind: clock, at_m: [7.5, 6.44], heading_deg: -90}
    west-window: {kind: window, at_m: [0.08, 4.7], size_m: [0.16, 1.5, 2.6]}
    south-west-window: {kind: window, at_m: [0.08, 2.2], size_m: [0.16, 1.5, 2.6]}
    east-window: {kind: window, at_m: [8.32, 4.6], heading_deg: 180, size_m: [0.16, 1.5, 2.6]}
    door: {kind: door, at_m: [8.36, 2.3], heading_deg: 180}
    sofa: {kind: sofa, at_m: [2.6, 0.44], heading_deg: 90}
    sunset: {kind: painting, at_m: [2.6, 0.03], heading_deg: 90, raised_m: 1.35, color: "#e29a62"}
    sideboard: {kind: sideboard, at_m: [6.0, 0.27], heading_deg: 90}
    dusk: {kind: painting, at_m: [6.0, 0.03], heading_deg: 90, raised_m: 1.35, size_m: [0.05, 0.8, 1]}
    lamp: {kind: lamp, at_m: [4.1, 0.35]}
    fern: {kind: plant, at_m: [0.55, 0.55]}
    palm: {kind: plant, at_m: [7.85, 0.55], size_m: [0.8, 0.8, 1.8]}

viewer: {at_m: [4.0, 1.3], heading_deg: 108}

actors:
  ada:
    seat: ada-chair
    height_m: 1.64
    hair: bun
    hair_color: "#e9e7e4"
    skin_color: "#b9835f"
    top_color: "#8449a3"
    bottom_color: "#663682"
    wears: [skirt, glasses]
  victor:
    seat: victor-chair
    height_m: 1.76
    girth: 1.22
    hair_color: "#4a4543"
    skin_color: "#e3aa8b"
    top_color: "#34363f"
    bottom_color: "#26272e"
    wears: [top-hat, moustache, tie]
  june:
    at_m: [4.0, 5.5]
    heading_deg: 180
    height_m: 1.68
    girth: 0.92
    hair: long
    hair_color: "#241a17"
    skin_color: "#b57d58"
    top_color: "#3d8fd1"
    bottom_color: "#3276b0"
    wears: [skirt, apron]
  finn:
    at_m: [7.6, 2.4]
    heading_deg: 170
    height_m: 1.8
    girth: 0.92
    hair_color: "#b5501f"
    skin_color: "#edc0a0"
    top_color: "#e8792b"
    bottom_color: "#5b4a3a"
    wears: [cap]

props:
  bird: {kind: bird, at: june.right_hand}
  banknotes: {kind: banknotes, at: victor}
  mirror: {kind: mirror, at: ada}
  teapot: {kind: teapot, at: [4.2, 3.92, 0.66], heading_deg: -90, height_m: 0.22}
  ada-cup: {kind: cup, at: [3.95, 3.6, 0.66]}
  victor-cup: {kind: cup, at: [4.46, 3.66, 0.66], heading_deg: 180}

script:
  # The lines.
  - {at_s: 0.8, who: ada, to: victor, for_s: 3.6, say: "So good of you to call, Victor, and to bring Finn."}
  - {at_s: 4.8, who: victor, to: ada, for_s: 3.6, say: "One hears so much about this house, Ada."}
  - {at_s: 9.0, who: ada, to: june, for_s: 2.8, say: "June, my dear, would you pour for Grandma?"}
  - {at_s: 12.4, who: victor, for_s: 3.2, say: "I always say that good help is priceless."}
  - {at_s: 17.0, who: ada, to: victor, for_s: 3.2, say: "And how was the road from town?"}
  - {at_s: 20.6, who: victor, to: ada, for_s: 4.4, say: "Long. Let me tell you about every mile of it."}
  - {at_s: 26.4, who: ada, for_s: 3.2, say: "Do go on. I am missing nothing."}
  - {at_s: 31.0, who: victor, to: ada, for_s: 4.4, say: "We were held up for an hour by some geese."}
  - {at_s: 39.8, who: ada, to: june, for_s: 3.6, say: "It has grown rather chilly in here, June."}
  - {at_s: 45.0, who: victor, to: ada, for_s: 4.0, say: "In my trade one learns to notice everything."}
  - {at_s: 51.5, who: ada, to: victor, for_s: 3.6, say: "How tiring that must be for you."}
  - {at_s: 56.2, who: victor, for_s: 2.6, say: "Heavens, is that the time?"}
  - {at_s: 60.6, who: victor, for_s: 3.2, say: "Well! I shall say no more."}
  - {at_s: 64.4, who: ada, to: victor, for_s: 2.8, say: "Must you go so soon?"}
  - {at_s: 68.4, who: finn, for_s: 2.6, say: "Looks like rain, sir."}
  - {at_s: 74.8, who: ada, for_s: 4.0, say: "Do call again. It has been a delightful afternoon."}

  # June sets the bird out.
  - {at_s: 2.0, who: june, walk: [[2.3, 5.7], [1.8, 5.23]], to: pedestal, for_s: 2.8}
  - {at_s: 4.8, who: june, show: bird, for_s: 1.9}
  - {at_s: 6.3, who: june, put: bird, to: pedestal, for_s: 1.9}
  - {at_s: 1.0, who: victor, look: bird, for_s: 3}
  - {at_s: 1.0, who: finn, look: bird, for_s: 3}

  # While Ada watches her tea being poured, Victor pays Finn.
  - {at_s: 8.2, who: june, walk: [[2.2, 5.7], [3.0, 5.6], [3.95, 4.38]], to: ada-cup, for_s: 2.8}
  - {at_s: 11.0, who: june, take: teapot}
  - {at_s: 12.5, who: june, pour: teapot, to: ada-cup, for_s: 2.8}
  - {at_s: 15.4, who: june, pour: teapot, to: victor-cup, for_s: 2.2}
  - {at_s: 11.8, who: ada, look: ada-cup, for_s: 4.4}
  - {at_s: 8.6, who: finn, walk: [5.95, 2.85], to: victor}
  - {at_s: 11.0, who: victor, take: banknotes, hand: left, for_s: 1.2}
  - {at_s: 12.2, who: victor, give: banknotes, to: finn, for_s: 2.6}
  - {at_s: 15.2, who: finn, put: banknotes, to: pocket, for_s: 1.2}

  # Finn takes the bird, and Ada sees him do it.
  - {at_s: 15.0, who: finn, walk: [[5.0, 2.4], [3.0, 2.55], [1.3, 3.9], [1.27, 4.6]], to: pedestal, for_s: 4.8}
  - {at_s: 17.8, who: june, walk: [4.2, 4.65], to: tea-table, for_s: 1.2}
  - {at_s: 19.8, who: finn, take: bird, for_s: 1.6}
  - {at_s: 21.2, who: finn, gesture: hush, for_s: 2.2}
  - {at_s: 21.2, who: finn, look: [2.5, 2], for_s: 2.2}
  - {at_s: 23.6, who: finn, walk: [1.3, 3.6], to: [3, 1.5], for_s: 1.6}
  - {at_s: 25.2, who: finn, show: bird, for_s: 3.4}
  - {at_s: 24.6, who: ada, take: mirror, hand: left, for_s: 1.2}
  - {at_s: 25.8, who: ada, show: mirror, for_s: 4.0}
  - {at_s: 29.8, who: ada, put: mirror, to: pocket, for_s: 1.2}

  # He packs it, and goes to study a painting.
  - {at_s: 28.0, who: finn, walk: [[1.2, 5.1], [2.2, 5.75], [6.0, 5.75], [6.55, 5.3]], to: chest, for_s: 5.0}
  - {at_s: 33.0, who: finn, open: chest, for_s: 0.8}
  - {at_s: 33.3, who: finn, show: bird, for_s: 1.4}
  - {at_s: 34.4, who: finn, put: bird, to: chest, for_s: 2.0}
  - {at_s: 36.3, who: finn, close: chest, hand: left, for_s: 0.9}
  - {at_s: 37.2, who: finn, walk: [[7.4, 5.0], [7.6, 2.4], [6.3, 1.1]], to: dusk, for_s: 4.6}
  - {at_s: 42.0, who: finn, gesture: akimbo, for_s: 18}
  - {at_s: 41.6, who: finn, look: [6, 0, 1.9], for_s: 18.6}

  # Victor is busy with his tea. Ada shows June where to look.
  - {at_s: 37.6, who: victor, take: victor-cup}
  - {at_s: 39.6, who: victor, drink: victor-cup, for_s: 4.2}
  - {at_s: 39.2, who: victor, look: [2.9, 1.6, 1.6], for_s: 5}
  - {at_s: 38.4, who: june, turn: [3.6, 2]}
  - {at_s: 40.0, who: ada, gesture: point, to: chest, hand: left, for_s: 3.4}
  - {at_s: 40.4, who: ada, gesture: hush, for_s: 2.8}
  - {at_s: 40.8, who: ada, look: victor, for_s: 2.8}
  - {at_s: 41.0, who: june, look: east-screen, for_s: 1.6}
  - {at_s: 42.6, who: june, gesture: nod, for_s: 0.9}

  # June exchanges the bird for the teapot, and hides it.
  - {at_s: 43.0, who: june, walk: [[5.2, 5.65], [6.1, 5.7], [6.55, 5.3]], to: chest, for_s: 2.5}
  - {at_s: 45.5, who: june, open: chest, for_s: 0.9}
  - {at_s: 46.2, who: june, take: bird, for_s: 1.2}
  - {at_s: 47.3, who: june, show: bird, for_s: 2.6}
  - {at_s: 47.9, who: june, put: teapot, to: chest, for_s: 2.2}
  - {at_s: 50.0, who: june, close: chest, for_s: 0.9}
  - {at_s: 49.4, who: victor, drink: victor-cup}
  - {at_s: 49.0, who: victor, look: [2.9, 1.6, 1.6], for_s: 2.6}
  - {at_s: 52.5, who: victor, put: victor-cup, to: [4.46, 3.66, 0.66]}
  - {at_s: 50.9, who: june, walk: [[6.1, 5.75], [5.3, 5.5]], to: urn, for_s: 2.4}
  - {at_s: 53.4, who: june, show: bird, for_s: 1.6}
  - {at_s: 54.8, who: june, put: bird, to: urn, for_s: 2.2}

  # Victor makes a show of missing the bird, and blames June.
  - {at_s: 57.2, who: june, walk: [4.4, 4.55], to: victor, for_s: 2.4}
  - {at_s: 57.0, who: victor, stand: true}
  - {at_s: 58.2, who: victor, turn: pedestal, for_s: 0.6}
  - {at_s: 58.6, who: victor, gesture: point, to: pedestal, for_s: 2.0}
  - {at_s: 60.2, who: victor, turn: june, for_s: 0.6}
  - {at_s: 60.4, who: victor, gesture: point, to: june, for_s: 3.4}
  - {at_s: 61.0, who: june, gesture: shrug, for_s: 3.0}
  - {at_s: 61.2, who: june, gesture: shake, for_s: 2.4}

  # The thieves look at their prize.
  - {at_s: 60.8, who: finn, walk: [[7.3, 2.4], [7.1, 5.0], [6.55, 5.3]], to: chest, for_s: 4.4}
  - {at_s: 64.4, who: victor, walk: [[5.2, 2.6], [6.1, 3.0], [6.55, 3.7]], to: [7.4, 5], for_s: 3.0}
  - {at_s: 65.4, who: finn, open: chest}
  - {at_s: 66.4, who: finn, take: teapot, for_s: 1.2}
  - {at_s: 67.3, who: finn, turn: [7.4, 3.7], for_s: 0.6}
  - {at_s: 67.6, who: finn, show: teapot, for_s: 3.8}
  - {at_s: 68.1, who: victor, gesture: despair, for_s: 5.0}
  - {at_s: 67.6, who: victor, look: teapot, for_s: 4.5}
  - {at_s: 71.6, who: finn, gesture: shrug, for_s: 2.4}
  - {at_s: 74.0, who: finn, walk: [[7.3, 4.9], [7.6, 3.2]], to: door, for_s: 4.0}
  - {at_s: 73.6, who: victor, walk: [7.7, 2.3], to: door, for_s: 3.0}

  # The bird comes home.
  - {at_s: 67.4, who: june, walk: [4.85, 5.05], to: urn, for_s: 1.6}
  - {at_s: 69.6, who: june, take: bird}
  - {at_s: 71.8, who: june, walk: [3.65, 4.3], to: [3.5, 2], for_s: 2.4}
  - {at_s: 72.4, who: ada, look: june, for_s: 2.4}
  - {at_s: 74.6, who: june, give: bird, to: ada, hand: left, for_s: 2.6}
  - {at_s: 76.8, who: ada, show: bird, for_s: 4}
  - {at_s: 77.2, who: june, gesture: clap, for_s: 2.4}

events:
  display:
    title: June sets the golden bird on its pedestal
    at_s: 5.5
    for_s: 2.5
    see: [bird, june]
    viewpoints:
      - {at_m: [1.9, 2.9], heading_deg: 92}
      - {at_m: [0.7, 3.2], heading_deg: 55}
  bribe:
    title: Victor slips Finn some banknotes
    at_s: 12.5
    for_s: 2.5
    see: [banknotes, victor, finn]
    viewpoints:
      - {at_m: [4.3, 1.9], heading_deg: 48}
      - {at_m: [5.2, 1.2], heading_deg: 84}
  theft:
    title: Finn steals the bird
    at_s: 20
    for_s: 2.5
    see: [bird, finn]
    viewpoints:
      - {at_m: [2.3, 2.4], heading_deg: 106}
      - {at_m: [1.5, 2.7], heading_deg: 88}
      - {at_m: [0.5, 3.0], heading_deg: 56}
  mirror:
    title: Ada watches him in her mirror
    at_s: 26.5
    for_s: 2.5
    see: [mirror, ada]
    viewpoints:
      - {at_m: [3.6, 1.6], heading_deg: 116}
      - {at_m: [4.9, 2.3], heading_deg: 150}
  packing:
    title: Finn packs the bird in the red chest
    at_s: 33.5
    for_s: 2.5
    see: [bird, finn]
    viewpoints:
      - {at_m: [7.3, 3.3], heading_deg: 120}
      - {at_m: [8.0, 4.4], heading_deg: 162}
  signal:
    title: Ada shows June where he went
    at_s: 40.5
    for_s: 2.5
    see: [ada.left_hand, ada, june]
    viewpoints:
      - {at_m: [4.0, 1.7], heading_deg: 86}
      - {at_m: [5.6, 2.0], heading_deg: 128}
      - {at_m: [2.7, 1.9], heading_deg: 60}
  exchange:
    title: June exchanges the bird for the teapot
    at_s: 47
    for_s: 2.5
    see: [bird, teapot]
    viewpoints:
      - {at_m: [7.8, 3.8], heading_deg: 140}
      - {at_m: [6.8, 3.0], heading_deg: 98}
  hiding:
    title: June hides the bird in the urn, behind Victor's back
    at_s: 54
    for_s: 2.5
    see: [bird, june]
    viewpoints:
      - {at_m: [3.9, 2.5], heading_deg: 54}
      - {at_m: [3.5, 5.2], heading_deg: 0}
  blame:
    title: Victor blames June for the loss
    at_s: 61
    for_s: 2.5
    see: [victor.right_hand, victor, june]
    viewpoints:
      - {at_m: [3.0, 4.7], heading_deg: -22}
      - {at_m: [6.3, 2.5], heading_deg: 146}
  surprise:
    title: The thieves find that they have stolen a teapot
    at_s: 68
    for_s: 2.5
    see: [teapot, victor]
    viewpoints:
      - {at_m: [8.0, 4.8], heading_deg: 190}
      - {at_m: [7.8, 5.8], heading_deg: 224}
  return:
    title: June gives the bird back to Ada
    at_s: 75
    for_s: 2.5
    see: [bird, ada]
    viewpoints:
      - {at_m: [4.4, 1.9], heading_deg: 116}
      - {at_m: [5.2, 2.4], heading_deg: 142}
      - {at_m: [3.0, 1.8], heading_deg: 76}
