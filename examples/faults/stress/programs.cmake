add_program(planted planted.cu)
add_program(replays replays.cu)
use_thread_sanitizer()
