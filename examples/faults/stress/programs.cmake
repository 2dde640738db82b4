add_simple_program(planted)
add_program(replays replays.cu)
use_thread_sanitizer()
