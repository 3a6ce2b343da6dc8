extends RefCounted
## Lines of JSON over TCP. It connects again by itself.

const RETRY_MS = 500

var peer = StreamPeerTCP.new()
var buffer = ""
var greeted = false
var retry_at_ms = 0


func is_open():
	return peer.get_status() == StreamPeerTCP.STATUS_CONNECTED


## Call this in every frame. It sends `hello` on each new connection.
func keep_open(host, port, hello):
	if peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		peer.poll()
	elif not is_open() and Time.get_ticks_msec() >= retry_at_ms:
		retry_at_ms = Time.get_ticks_msec() + RETRY_MS
		buffer = ""
		greeted = false
		peer = StreamPeerTCP.new()
		peer.connect_to_host(host, port)
	if is_open() and not greeted:
		greeted = true
		peer.set_no_delay(true)
		send(hello)


func send(message):
	if is_open():
		peer.put_data((JSON.stringify(message) + "\n").to_utf8_buffer())


## The next message, or null if none comes within `wait_ms`.
func receive(wait_ms = 0):
	var until_ms = Time.get_ticks_msec() + wait_ms
	while buffer.find("\n") < 0:
		if not is_open():
			return null
		# Asking for bytes is how Godot notices that the other side has gone.
		var bytes = peer.get_partial_data(65536)[1]
		if bytes.size() > 0:
			buffer += bytes.get_string_from_ascii()  # camstudy escapes all other characters.
		elif Time.get_ticks_msec() >= until_ms:
			return null
		else:
			OS.delay_usec(50)
	var end = buffer.find("\n")
	var line = buffer.substr(0, end)
	buffer = buffer.substr(end + 1)
	return JSON.parse_string(line)
