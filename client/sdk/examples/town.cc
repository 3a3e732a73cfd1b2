// Plays town.h over gRPC. Link playvane::sdk.
#include "town.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: town HOST:PORT\n";
    return 2;
  }
  playvane::sdk::Client client(
      {.server = argv[1], .game = "town", .answer_timeout = std::chrono::seconds(5)});
  return town::Play(client, "cpp-player") ? 0 : 1;
}
