#include "tools/lab/detection/log_game.h"

#include "base/try.h"
#include "tools/analyze/log_model.h"

namespace playvane::lab {

absl::StatusOr<std::vector<Trace>> TracesOfLog(const ActionLog& log, const v1::Game& game) {
  v1::PutGameRequest definition;
  *definition.mutable_game() = game;
  definition.mutable_profile();  // So that none is fitted.
  PV_ASSIGN(const std::unique_ptr<LogModel> model, LogModel::Build(log, definition));
  std::vector<Trace> traces(log.players.size());
  for (size_t index = 0; index < traces.size(); ++index) {
    ScratchPlayer player = model->NewPlayer(index);
    player.effects().choices = &traces[index];
    model->ForEachEvent(index, [&](Id session, const Event& event) {
      player.Apply(session, event, model->edition());
    });
  }
  return traces;
}

}  // namespace playvane::lab
