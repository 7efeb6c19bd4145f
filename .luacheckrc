-- Redis runs Lua 5.1.
std = 'lua51'
max_line_length = 100
read_globals = {'redis', 'cjson', 'cmsgpack', 'KEYS', 'ARGV'}

-- The daemon puts prelude.lua before its other scripts, which use its locals.
files['src/engine/queue/lua'].read_globals = {
    'lease', 'requests', 'in_flight', 'state', 'scratch', 'rejected', 'notices', 'token',
    'FIRST_OTHER_KEY', 'GROUP', 'messages_in', 'holds_lease', 'allow_writes', 'put_back',
}
files['src/engine/queue/lua/prelude.lua'].unused = false
