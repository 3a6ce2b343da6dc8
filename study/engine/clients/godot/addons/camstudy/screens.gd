# Draws pages and questions, and takes the answers. For a headset, put it in a Viewport on a quad.
extends ColorRect

signal replied(message)

const MARGIN = Vector2(70, 30)
const INK = Color("eceff4")
const QUIET = Color("a5aebd")
const ACCENT = Color("7db9ff")
const FONT_PX = 22
const SMALLEST_PX = 11
const MOST_NUMBERED = 9
const NEXT_DIGIT_S = 1.5

var strings = {}
var prompt = null
var picks = []
var cursor = -1
var shown_us = 0
var first_s = null
var changes = 0
var column = VBoxContainer.new()
var buttons = []
var entry = null
var line = null
var problem = null
var digits = ""
var digit_s = 0.0
var device = "keyboard"
var font = DynamicFont.new()
var settled = 0
# A comma or point that may mark thousands or decimals.
var two_ways = RegEx.new()


func _ready():
	set_anchors_and_margins_preset(PRESET_WIDE)
	two_ways.compile("^-?[1-9][0-9]{0,2}[.,][0-9]{3}$")
	font.font_data = load("res://addons/camstudy/DejaVuSans.ttf")
	font.size = FONT_PX
	font.use_filter = true
	theme = Theme.new()
	for type in ["Label", "Button", "LineEdit"]:
		theme.set_font("font", type, font)
	column.alignment = BoxContainer.ALIGN_CENTER
	add_child(column)


# A container grows with its content but never shrinks, so its size is set again and again.
func _process(_delta):
	for button in buttons:
		# In its first frame a button has no width yet, and its label would wrap at every word.
		var text_px = button.get_child(0).get_minimum_size().y if settled else font.get_height()
		button.rect_min_size.y = text_px + font.size
	column.rect_position = MARGIN
	column.rect_size = rect_size - 2 * MARGIN
	# Wrapping takes a few frames. If the page is still too tall then, its text gets smaller.
	settled += 1
	if settled > 3 and column.rect_size.y > rect_size.y - MARGIN.y and font.size > SMALLEST_PX:
		font.size -= 2
		column.add_constant_override("separation", font.size / 2)
		settled = 1


# Shows lines of text and takes no answer. Over a running trial, it is see-through.
func say(lines, over_scene = false):
	prompt = null
	buttons = []
	entry = null
	line = null
	settled = 0
	font.size = FONT_PX
	column.add_constant_override("separation", 18)
	color = Color(0, 0, 0, 0) if over_scene else Color("1b1e24")
	column.alignment = BoxContainer.ALIGN_END if over_scene else BoxContainer.ALIGN_CENTER
	for child in column.get_children():
		column.remove_child(child)
		child.queue_free()
	for text in lines:
		_label(text, INK)


func ask(new_prompt):
	var p = new_prompt
	say([])
	_label(p.banner, QUIET)
	_label(p.title, ACCENT)
	_label(p.get("text", p.get("prompt")), INK)
	var kind = p.get("kind", "page")
	var help = strings.continue_keys
	if kind in ["choice", "several", "rank", "likert"]:
		_options(p)
		help = strings.rank_keys if kind == "rank" else strings.choose_keys
		if kind == "several":
			help = strings.several + " " + strings.several_keys
	elif kind != "page":
		if kind == "slider":
			_slider(p)
		entry = LineEdit.new()
		entry.max_length = p.get("max_length", 15)
		entry.connect("text_changed", self, "_typed")
		column.add_child(entry)
		entry.grab_focus()
		help = strings.slider_keys if line else strings.type_keys
	if not p.get("required", true):
		help += " " + strings.optional
	problem = _label(" ", Color("ffc45c"))
	var go_on = Button.new()
	go_on.text = "  %s  " % strings.button
	go_on.focus_mode = FOCUS_NONE
	go_on.size_flags_horizontal = SIZE_SHRINK_CENTER
	go_on.connect("pressed", self, "_confirm")
	column.add_child(go_on)
	_label(help, QUIET)
	picks = []
	cursor = -1
	digits = ""
	first_s = null
	changes = 0
	shown_us = OS.get_ticks_usec()
	prompt = p
	_draw_picks()


# Shows the question again after camstudy has refused its answer.
func refuse(old_prompt, text):
	prompt = old_prompt
	problem.text = text


func _label(text, colour, parent = column):
	var label = Label.new()
	label.text = text
	label.visible = text != ""
	label.rect_size.x = rect_size.x - 2 * MARGIN.x
	label.size_flags_horizontal = SIZE_EXPAND_FILL
	label.size_flags_vertical = SIZE_FILL
	label.autowrap = true
	label.align = Label.ALIGN_CENTER
	label.add_color_override("font_color", colour)
	parent.add_child(label)
	return label


func _options(p):
	var scale = p.kind == "likert"
	var box = HBoxContainer.new() if scale else VBoxContainer.new()
	column.add_child(box)
	var labels = p.labels if scale else p.options
	for i in labels.size():
		var button = Button.new()
		button.toggle_mode = true
		button.focus_mode = FOCUS_NONE
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		button.set_meta("text", str(i + p.get("lowest", 1)) if scale else "%d  %s" % [i + 1, labels[i]])
		if p.kind == "several" and labels.size() > MOST_NUMBERED:
			button.set_meta("text", labels[i])
		button.connect("pressed", self, "_click", [i])
		box.add_child(button)
		buttons.append(button)
		# A button's own text never wraps.
		var label = _label(button.get_meta("text"), INK, button)
		label.valign = Label.VALIGN_CENTER
		label.set_anchors_and_margins_preset(PRESET_WIDE)
	if scale:
		var ends_only = PoolStringArray(labels).join("") == labels[0] + labels[-1]
		_legend([labels[0], labels[-1]] if ends_only else labels, ends_only)


# Labels at even distances under a scale or a line.
func _legend(texts, to_the_ends):
	var row = HBoxContainer.new()
	column.add_child(row)
	for text in texts:
		var label = _label(text, QUIET, row)
		label.visible = true
		if not to_the_ends:
			var small = font.duplicate()
			small.size = 16 if texts.size() < 9 else 12
			label.add_font_override("font", small)
	if to_the_ends:
		for end in [[0, Label.ALIGN_LEFT], [texts.size() - 1, Label.ALIGN_RIGHT]]:
			row.get_child(end[0]).align = end[1]
			row.get_child(end[0]).size_flags_stretch_ratio = 0.5


# The line has no handle until the participant sets one, so that it suggests no answer.
func _slider(p):
	line = ColorRect.new()
	line.color = Color("3a4150")
	line.rect_min_size.y = 28
	line.connect("gui_input", self, "_drag")
	var handle = ColorRect.new()
	handle.color = ACCENT
	handle.visible = false
	handle.mouse_filter = MOUSE_FILTER_IGNORE
	handle.rect_size = Vector2(8, 28)
	line.add_child(handle)
	column.add_child(line)
	_legend(p.labels if p.labels else [str(p.min), str(p.max)], true)


func _drag(event):
	if prompt and event is InputEventMouse and event.button_mask & BUTTON_MASK_LEFT:
		_slide(lerp(prompt.min, prompt.max, event.position.x / line.rect_size.x))


func _slide(to):
	entry.text = str(prompt.min + stepify(clamp(to, prompt.min, prompt.max) - prompt.min, prompt.step))
	if two_ways.search(entry.text):
		entry.text += "0"
	entry.select_all()
	_typed()


func _typed(_text = ""):
	if prompt == null:
		return
	_touched()
	if line:
		var value = _value()
		var handle = line.get_child(0)
		handle.visible = value is float and value >= prompt.min and value <= prompt.max
		if handle.visible:
			handle.rect_position.x = inverse_lerp(prompt.min, prompt.max, value) * line.rect_size.x - 4


func _elapsed_s():
	return (OS.get_ticks_usec() - shown_us) / 1e6


func _touched():
	if first_s == null:
		first_s = _elapsed_s()


# A second click takes an optional answer back.
func _click(index):
	digits = ""
	if prompt and picks == [index] and not prompt.required:
		_unpick()
	else:
		_pick(index)


func _unpick():
	digits = ""
	changes += int(picks != [])
	picks.pop_back()
	_draw_picks()


func _picks_many():
	return prompt.kind in ["rank", "several"]


func _pick(index):
	if prompt == null or index < 0 or index >= buttons.size():
		return
	_touched()
	if not _picks_many():
		changes += int(picks != [] and picks != [index])
		picks = [index]
	elif index in picks:
		picks.erase(index)
		changes += 1
	else:
		picks.append(index)
	_draw_picks()


func _draw_picks():
	for i in buttons.size():
		var place = "  (%d)" % (picks.find(i) + 1) if prompt.kind == "rank" and i in picks else ""
		if prompt.kind == "several":
			place = ("  ☑" if i in picks else "  ☐") + (" ◀" if i == cursor else "")
		buttons[i].pressed = i in picks
		buttons[i].get_child(0).text = buttons[i].get_meta("text") + place
		buttons[i].get_child(0).add_color_override("font_color", ACCENT if i in picks else INK)


# Two digits make one number, where there is such an option. A list takes digits one by one.
func _digit(digit):
	var lowest = int(prompt.get("lowest", 1))
	if _picks_many():
		_pick(digit - 1 if buttons.size() <= MOST_NUMBERED else -1)
		return
	if digits.begins_with("-") and (digits == "-" or int(digits + str(digit)) >= lowest):
		digits += str(digit)
		changes -= int(digits.length() > 2)
		_pick(int(digits) - lowest)
		return
	digits = "" if digits.begins_with("-") else digits
	digits = (digits if _elapsed_s() - digit_s < NEXT_DIGIT_S else "") + str(digit)
	digit_s = _elapsed_s()
	if int(digits) >= lowest + buttons.size() or digits.begins_with("0"):
		digits = str(digit)
	changes -= int(digits.length() > 1 and picks != [])
	_pick(int(digits) - lowest)


func _input(event):
	if prompt == null or not event.is_pressed() or event.is_echo():
		return
	device = "keyboard" if event is InputEventKey else "mouse" if event is InputEventMouse else "joystick"
	var code = event.scancode if event is InputEventKey else 0
	var digit = code - (KEY_KP_0 if code >= KEY_KP_0 else KEY_0)
	if code in [KEY_ENTER, KEY_KP_ENTER] or (code == 0 and event.is_action("ui_accept")):
		_confirm()
	elif buttons and code and event.unicode == ord("-") and prompt.get("lowest", 1) < 0:
		digits = "-"
	elif buttons and digit >= 0 and digit <= 9:
		_digit(digit)
	elif buttons and code == KEY_BACKSPACE:
		_unpick()
	elif prompt.get("kind") == "several" and event.is_action("ui_select"):
		_pick(cursor)
	elif (line or (buttons and prompt.kind != "rank")) and _elapsed_s() > 0.4:
		var move = int(event.is_action("ui_right") or event.is_action("ui_down"))
		move -= int(event.is_action("ui_left") or event.is_action("ui_up"))
		digits = ""
		if move and line:
			var value = _value()
			var upright = event.is_action("ui_up") or event.is_action("ui_down")
			var by = move * prompt.step * (-10 if upright else 1)
			_slide(value + by if value is float else (prompt.min + prompt.max) / 2)
			get_tree().set_input_as_handled()
		elif move and prompt.kind == "several":
			cursor = 0 if cursor < 0 else posmod(cursor + move, buttons.size())
			_draw_picks()
		elif move:
			_pick(picks[0] + move if picks else (buttons.size() - int(move < 0)) / 2)


func _confirm():
	if prompt == null:
		return
	var message = {"type": "next", "id": prompt.id}
	if prompt.type == "question":
		var value = _value()
		if line and value is float and not _fault(value):
			value = prompt.min + stepify(value - prompt.min, prompt.step)
		if _fault(value):
			problem.text = _fault(value)
			return
		message = {"type": "answer", "id": prompt.id, "value": value, "rt_s": first_s}
		message.confirm_s = _elapsed_s()
		message.changes = changes
		message.input = device
	elif _elapsed_s() < prompt.wait_s:
		var left = str(ceil(prompt.wait_s - _elapsed_s()))
		problem.text = strings.break_wait.replace("${seconds}", left)
		return
	prompt = null
	emit_signal("replied", message)


# What is wrong with an answer, in the study's own words.
func _fault(value):
	if value == null:
		return strings.need_answer if prompt.required else ""
	if prompt.kind == "rank" and value.size() < buttons.size():
		return strings.need_ranks
	if prompt.kind in ["number", "slider"]:
		if two_ways.search(entry.text.strip_edges()):
			var typed = entry.text.strip_edges()
			var text = strings.need_plain.replace("${decimal}", typed + "0")
			return text.replace("${whole}", typed.replace(",", "").replace(".", ""))
		if not value is float:
			return strings.need_number
		if prompt.min != null and value < prompt.min:
			return strings.too_low.replace("${min}", str(prompt.min))
		if prompt.max != null and value > prompt.max:
			return strings.too_high.replace("${max}", str(prompt.max))
		if prompt.get("whole") and value != round(value):
			return strings.need_whole
	return ""


func _value():
	if entry:
		var number = entry.text.replace(",", ".")
		if prompt.kind != "text" and number.is_valid_float():
			return float(number)
		return entry.text if entry.text.strip_edges() != "" else null
	if not picks:
		return null
	if _picks_many():
		return picks
	return picks[0] + (int(prompt.get("lowest", 1)) if prompt.kind == "likert" else 0)
