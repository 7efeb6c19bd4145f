-- A counter in Redis alone. Nothing reaches SQL or the disk.
local free, user_by_request, requests_by_user = KEYS[1], KEYS[2], KEYS[3]
local request, user = ARGV[1], ARGV[2]

if redis.call('HEXISTS', user_by_request, request) == 1 then
    return 'confirmed'
end
if tonumber(redis.call('GET', free)) < 1 then
    return 'full'
end
redis.call('DECR', free)
redis.call('HSET', user_by_request, request, user)
redis.call('SADD', requests_by_user, request)
return 'confirmed'
