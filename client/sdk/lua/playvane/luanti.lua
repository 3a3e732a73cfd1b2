-- Loads the client in Luanti (Minetest), whose mods have no `require`, and is its host there.
--
--   local folder = core.get_modpath("my_mod") .. "/playvane"
--   local new_client = assert(loadfile(folder .. "/luanti.lua"))(folder)
--   local client = new_client(core.request_http_api(), { game = "town" })
local folder = ...

local loaded = {}
local environment = setmetatable({}, { __index = _G })

function environment.require(name)
  if not loaded[name] then
    local path = folder .. "/" .. (name:match("%.(.+)") or "init") .. ".lua"
    loaded[name] = setfenv(assert(loadfile(path)), environment)()
  end
  return loaded[name]
end

local playvane = environment.require("playvane")

local function make_host(http)
  local host = {}

  -- Not `http.fetch`, whose callback needs a server step, and so never comes during shutdown.
  function host.post(request)
    local handle = http.fetch_async({
      url = request.url,
      method = "POST",
      data = request.body,
      extra_headers = request.headers,
      -- The engine cuts it to whole seconds, and takes 0 for no limit.
      timeout = math.ceil(request.timeout),
    })
    return function()
      local result = http.fetch_async_get(handle)
      if not result.completed then return nil end
      if result.succeeded then return result.code, result.data end
      return 0, (result.timeout and "no reply came in time from " or "cannot reach ") .. request.url
    end
  end

  function host.now()
    return core.get_us_time() / 1e6
  end

  function host.random_bytes(count)
    local ok, source = pcall(SecureRandom)
    return ok and source and source:next_bytes(count) or nil
  end

  return host
end

-- Returns a client that logs its problems, unless `options` has `on_problem`. `http` is what
-- core.request_http_api gave. Call `step` from a globalstep, and `close` on shutdown.
return function(http, options)
  if not http then error("playvane: add this mod to secure.http_mods in minetest.conf", 2) end
  options = table.copy(options)
  options.host = make_host(http)
  options.on_problem = options.on_problem
    or function(problem)
      core.log("warning", "[playvane] " .. problem.kind .. ": " .. problem.message)
    end
  return playvane.new(options)
end
