-- Returns the generation of a scope: its group's epoch and its own token, each made if missing.
-- KEYS: the epoch, the token. ARGV: random text, and a flag: 'needs INFO' for the script that
-- all groups share, or 'new server' if the server did not know a group's own.
local week = 7 * 24 * 60 * 60

local function info(section)
  local text = redis.pcall('INFO', section)
  return type(text) == 'string' and text or '' -- some hosts forbid it
end

-- A value counts only on the server that wrote it, and only until that server next changes role.
local replication = info('replication')
if replication:find('role:slave', 1, true) then
  return redis.error_reply('READONLY this server is a replica, so it may not have heard of an invalidation')
end
local run = info('server'):match('run_id:(%w+)') or ''
local history = replication:match('master_replid:(%w+)') or ''
if ARGV[2] == 'needs INFO' and (run == '' or history == '') then
  return redis.error_reply('NOINFO this server does not say which it is')
end
local server = redis.sha1hex(run .. history):sub(1, 16) .. '.'

local function token(key)
  local value = redis.pcall('GET', key)
  if type(value) ~= 'string' or value:sub(1, #server) ~= server then
    -- The time keeps a command that is sent twice from making the same token twice.
    value = server .. redis.sha1hex(ARGV[1] .. table.concat(redis.call('TIME'), '.')):sub(1, 24)
    redis.call('SET', key, value, 'EX', week)
  elseif redis.call('TTL', key) < week / 2 then
    redis.call('EXPIRE', key, week)
  end
  return value:sub(#server + 1)
end

if ARGV[2] == 'new server' then
  redis.call('DEL', KEYS[1])
end
return token(KEYS[1]) .. '.' .. token(KEYS[2])
