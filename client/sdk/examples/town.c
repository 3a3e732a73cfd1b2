// A player tires of talking and wants to read, which no room offers. Playvane finds that out.
// The game is town.json. Link playvane::c. A real game polls once a frame, where this waits.
#include <playvane.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char* const kOnOffer[] = {"look", "talk", "move"};

static void check(bool succeeded) {
  if (succeeded) return;
  fprintf(stderr, "%s\n", playvane_last_error());
  exit(1);
}

// Returns the first updates that hold an answer, which may be a fallback.
static playvane_updates* await_answer(playvane_client* client) {
  while (true) {
    playvane_updates* updates = playvane_poll(client, 1000);
    check(updates != NULL);
    for (size_t i = 0; i < updates->problem_count; ++i) {
      fprintf(stderr, "%s\n", updates->problems[i].message);
    }
    if (updates->decision_count + updates->player_count > 0) return updates;
    playvane_updates_free(updates);
  }
}

static void play_room(playvane_client* client, const playvane_session* session, const char* wants) {
  playvane_scene scene = {.available = {kOnOffer, 3}};
  check(playvane_decide(client, session, scene.location, scene.available, NULL) != 0);
  playvane_updates* updates = await_answer(client);
  const playvane_decision* decision = &updates->decisions[0];

  // These rooms have space for three distractions.
  const char* placed[3];
  scene.placed.items = placed;
  for (size_t i = 0; i < decision->place_count && i < 3; ++i) {
    printf("placed %s\n", decision->place[i].id);
    placed[scene.placed.count++] = decision->place[i].id;
  }
  playvane_track_scene(client, session, &scene);
  for (size_t i = 0; i < scene.placed.count; ++i) {
    if (strcmp(decision->place[i].type, wants) != 0) continue;
    playvane_track_action(client, session,
                          &(playvane_action){.type = wants, .distraction = placed[i]});
    playvane_track_metric(client, session, &(playvane_metric){.name = "coins", .value = 5});
  }
  for (int i = 0; strcmp(wants, "talk") == 0 && i < 3; ++i) {
    playvane_track_action(client, session, &(playvane_action){.type = "talk"});
  }
  playvane_track_action(client, session, &(playvane_action){.type = "move"});
  playvane_updates_free(updates);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: town HOST:PORT\n");
    return 2;
  }
  playvane_client* client = playvane_client_new(
      &(playvane_options){.server = argv[1], .game = "town", .answer_timeout_ms = 5000});
  check(client != NULL);
  playvane_session* session = playvane_session_new(client, "c-player", NULL);
  check(session != NULL);

  const char* const favorites[] = {"talk", "read"};
  for (int i = 0; i < 2; ++i) {
    for (int room = 0; room < 40; ++room) play_room(client, session, favorites[i]);
    check(playvane_get_player(client, "c-player") != 0);
    playvane_updates* updates = await_answer(client);
    printf("favourite: %s\n", updates->players[0].favorite);
    playvane_updates_free(updates);
  }

  playvane_end_session(client, session);
  playvane_session_free(session);
  check(playvane_shutdown(client, 5000));
  playvane_client_free(client);
  return 0;
}
