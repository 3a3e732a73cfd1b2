-- What the mod says to players.
local connection = ...

local function tell(name, message)
  core.chat_send_player(name, "[Playvane] " .. message)
end

local PHASES = {
  PHASE_LEARNING = "Still learning what you like.",
  PHASE_WATCHING = "Watching for a change.",
  PHASE_RECOVERING = "You seem to want a change. Look out for things that glow.",
}

local function describe(model)
  if model.error then return "No answer: " .. model.error end
  local types = {}
  for action_type in pairs(model.preferences) do
    table.insert(types, action_type)
  end
  table.sort(types, function(a, b)
    return model.preferences[a] > model.preferences[b]
  end)
  for i, action_type in ipairs(types) do
    types[i] = ("%s %.0f%%"):format(action_type, 100 * model.preferences[action_type])
  end
  -- The holdout gets no distractions to look out for.
  local phase = not model.own and PHASES[model.phase]
  return table.concat(types, ", ") .. "." .. (phase and " " .. phase or "")
end

core.register_chatcommand("playvane", {
  description = "Show what Playvane thinks that you like",
  func = function(name)
    if not connection.client then return tell(name, connection.fault) end
    connection.client:get_player(name, function(model)
      tell(name, describe(model))
    end)
    return true
  end,
})

function connection.on_notice(notice)
  if notice.favorite then
    tell(notice.player_id, "It seems that you like to " .. notice.favorite .. ".")
  end
end

core.register_on_joinplayer(function(player)
  if connection.fault and core.check_player_privs(player, "server") then
    tell(player:get_player_name(), connection.fault)
  end
end)
