-- The mod's one client, and what is wrong with it, if anything.
local http, new_client = ...

local SHUTDOWN_SECONDS = 3
-- An outage is logged once in this time.
local REPEAT_SECONDS = 60

-- `client` is nil if the mod cannot work, and `fault` then says what to do. Other files set
-- `on_notice` and `on_withdrawal`.
local connection = {}

local logged_at = {}

local function log_problem(problem)
  local now = core.get_us_time() / 1e6
  local message, level = problem.message, "warning"
  if problem.kind == "retrying" then
    message = message .. ". Events are kept, and will be sent again"
  elseif problem.events > 0 then
    message = ("%s events: %d, because %s"):format(problem.kind, problem.events, message)
    level = "error"
  end
  local repeats = problem.kind == "retrying" or problem.message == "the queue is full"
  if repeats and now < (logged_at[problem.kind] or -math.huge) + REPEAT_SECONDS then return end
  logged_at[problem.kind] = now
  core.log(level, "[playvane] " .. message)
end

local function connect()
  if not http then
    return nil,
      "The mod may not use HTTP. Add playvane to secure.http_mods in minetest.conf, and restart."
  end
  local ok, result = pcall(new_client, http, {
    url = core.settings:get("playvane.url"),
    game = core.settings:get("playvane.game") or "minetest",
    key = core.settings:get("playvane.key"),
    -- A reply is read only at a server step, which a busy server takes late.
    answer_timeout = 2,
    on_problem = log_problem,
    on_notice = function(notice)
      connection.on_notice(notice)
    end,
    on_withdrawal = function(withdrawal)
      connection.on_withdrawal(withdrawal)
    end,
  })
  if ok then return result end
  return nil, "Check the playvane settings in minetest.conf: " .. result
end

connection.client, connection.fault = connect()

if connection.client then
  core.register_globalstep(function()
    connection.client:step()
  end)
else
  core.log("error", "[playvane] " .. connection.fault)
end

-- Holds up the shutdown until all is sent, for a few seconds at most, and logs what was not.
function connection.close()
  local client = connection.client
  if not client then return end
  client:close(SHUTDOWN_SECONDS)
  local stats = client:stats()
  local summary = "[playvane] events in this run: %d delivered, %d rejected, %d dropped"
  core.log(
    "action",
    summary:format(stats.accepted + stats.duplicates, stats.rejected, stats.dropped)
  )
end

return connection
