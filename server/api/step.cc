#include "server/api/step.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/check.h"
#include "base/mutex.h"
#include "base/try.h"
#include "server/api/limits.h"
#include "server/engine/part_error.h"
#include "server/players/malformed.h"
#include "server/players/wire_field.h"
#include "spdlog/spdlog.h"

namespace playvane {
namespace {

// Every request that a Step can hold has these as its first two fields. A link's is its guest.
constexpr int kPartGame = v1::DecideRequest::kGameFieldNumber;
constexpr int kPartPlayer = v1::DecideRequest::kPlayerIdFieldNumber;

// The last value of a field, as a parser would find it. Throws protozero::exception.
absl::string_view LastText(absl::string_view message, int field) {
  absl::string_view text;
  protozero::pbf_reader in(message.data(), message.size());
  while (in.next(field, protozero::pbf_wire_type::length_delimited)) text = View(in);
  return text;
}

// A Step of questions alone, which are thought to be about the called server's players.
constexpr char kQuestionsCall[] = "StepQuestions";

// What one of a StepResponse's results stands for.
absl::StatusOr<std::string> ResultOf(absl::string_view part) {
  // Every kind of result gives its error one number.
  if (!HasField(part, v1::SessionAck::kErrorFieldNumber)) return std::string(part);
  v1::SessionAck failed;
  failed.ParseFromArray(part.data(), static_cast<int>(part.size()));
  const int code = failed.error().code();
  return absl::Status(code != 0 ? static_cast<absl::StatusCode>(code) : absl::StatusCode::kUnknown,
                      failed.error().message());
}

struct StepCalls {
  const Engine& engine;
  // If set, the questions for each other server go there in one call.
  Cluster* cluster;
  IngestHandler ingest;
  // By the number of the request's field. That of the reply's is one less.
  absl::flat_hash_map<int, UnaryHandler> by_field;
};

// Applies the events, then asks the questions while those commit, and then makes the links.
class StepCall : public std::enable_shared_from_this<StepCall> {
 public:
  StepCall(std::shared_ptr<const StepCalls> calls, Reply<std::string> reply)
      : calls_(std::move(calls)), reply_(std::move(reply)) {}

  void Start(std::string request) {
    if (const absl::Status read = Read(request); !read.ok()) return reply_(read);
    const auto self = shared_from_this();
    if (entry_players_.empty()) {
      NoteAcknowledged(std::string());
      return NoteApplied();
    }
    // A StepRequest reads as an IngestRequest.
    calls_->ingest(
        std::move(request),
        [self](absl::StatusOr<std::string> acks) { self->NoteAcknowledged(std::move(acks)); },
        [self] { self->NoteApplied(); });
  }

 private:
  struct Question {
    bool is_link() const { return field == v1::StepRequest::kLinkFieldNumber; }

    int field = 0;
    std::string player;
    std::string request;
    // An error before it is asked means that it cannot be.
    absl::StatusOr<std::string> answer = std::string();
  };

  absl::Status Read(absl::string_view request) {
    std::string game;
    try {
      game = std::string(LastText(request, v1::StepRequest::kGameFieldNumber));
      std::vector<absl::string_view> entries;
      for (protozero::pbf_reader in(request.data(), request.size()); in.next();) {
        const int field = static_cast<int>(in.tag());
        if (in.tag_and_type() == BytesField(v1::StepRequest::kSessionsFieldNumber)) {
          entries.push_back(View(in));
        } else if (in.tag_and_type() != BytesField(field) || !calls_->by_field.contains(field)) {
          in.skip();
        } else if (questions_.size() == limits::kQuestionsPerStep) {
          return absl::InvalidArgumentError(absl::StrCat("the request has more than the limit of ",
                                                         limits::kQuestionsPerStep, " questions"));
        } else {
          questions_.push_back(ReadQuestion(field, View(in), game));
        }
      }
      entry_players_.resize(entries.size());
      for (size_t i = 0; i < entries.size() && !questions_.empty(); ++i)
        entry_players_[i] =
            std::string(LastText(entries[i], v1::SessionEvents::kPlayerIdFieldNumber));
    } catch (const protozero::exception&) {
      return absl::InvalidArgumentError("the request is not a valid StepRequest message");
    }
    std::ranges::stable_sort(questions_, {}, &Question::field);
    PV_ASSIGN(const std::shared_ptr<Game> found, calls_->engine.FindGame(game));
    const MutexLock lock(mutex_);
    for (Question& question : questions_) {
      const bool routed = calls_->cluster != nullptr && question.answer.ok() && !question.is_link();
      const int64_t owner = routed ? calls_->cluster->OtherOwner(*found, question.player) : 0;
      owner != 0 ? unsent_[owner].push_back(&question) : unasked_.push_back(&question);
    }
    game_ = std::move(game);
    return absl::OkStatus();
  }

  static Question ReadQuestion(int field, absl::string_view bytes, const std::string& game) {
    Question question{field, std::string(LastText(bytes, kPartPlayer))};
    constexpr size_t kFieldHeadBytes = 4;
    question.request.reserve(bytes.size() + kFieldHeadBytes + game.size());
    question.request.append(bytes.data(), bytes.size());
    const absl::string_view named = LastText(bytes, kPartGame);
    if (HasField(bytes, kMalformedFieldNumber)) {
      question.answer = MalformedError(LastText(bytes, kMalformedFieldNumber));
    } else if (!named.empty() && named != game) {
      question.answer = absl::InvalidArgumentError("the question names another game than its Step");
    }
    protozero::pbf_writer(question.request).add_string(kPartGame, game);
    return question;
  }

  void NoteApplied() {
    MutexLock lock(mutex_);
    applied_ = true;
    Advance(lock);
  }

  void NoteAcknowledged(absl::StatusOr<std::string> acks) {
    MutexLock lock(mutex_);
    acks_ = std::move(acks);
    acknowledged_ = true;
    if (!questions_.empty()) FindUnstored();
    Advance(lock);
  }

  void NoteAnswer(Question& question, absl::StatusOr<std::string> answer) {
    MutexLock lock(mutex_);
    SetAnswer(question, std::move(answer));
    --open_;
    Advance(lock);
  }

  // Whatever the other server left unanswered is asked alone, which follows a player who has moved.
  void NoteAnswers(const std::vector<Question*>& asked, const absl::StatusOr<std::string>& reply) {
    MutexLock lock(mutex_);
    auto next = asked.begin();
    try {
      protozero::pbf_reader in =
          reply.ok() ? protozero::pbf_reader(*reply) : protozero::pbf_reader();
      for (;
           next != asked.end() && in.next() && in.tag_and_type() == BytesField((*next)->field - 1);
           ++next)
        SetAnswer(**next, ResultOf(View(in)));
    } catch (const protozero::exception&) {
      spdlog::warn("another server's answers to a Step are damaged");
    }
    unasked_.insert(unasked_.begin(), next, asked.end());
    --open_;
    Advance(lock);
  }

  void SetAnswer(Question& question, absl::StatusOr<std::string> answer)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (answer.ok() && !question.is_link() &&
        answer_bytes_ + answer->size() > limits::kAnswerBytesPerStep) {
      answer = absl::ResourceExhaustedError("the reply is full: ask fewer questions in one Step");
    }
    if (answer.ok()) answer_bytes_ += answer->size();
    question.answer = std::move(answer);
  }

  void FindUnstored() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!acks_.ok()) {
      for (const std::string& player : entry_players_) unstored_[player] = acks_.status();
      return;
    }
    protozero::pbf_reader in(*acks_);
    for (size_t i = 0; i < entry_players_.size() && in.next(); ++i) {
      if (const absl::string_view ack = View(in); HasField(ack, v1::SessionAck::kErrorFieldNumber))
        unstored_[entry_players_[i]] = ResultOf(ack).status();
    }
  }

  // A question must not pass for having seen events that were not stored.
  void FailIfUnstored(Question& question) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const auto failure = unstored_.find(question.player);
    if (failure != unstored_.end()) question.answer = failure->second;
  }

  bool MayAsk() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!applied_ || unasked_.empty()) return false;
    return unasked_.front()->is_link() ? acknowledged_ && open_ == 0
                                       : open_ < limits::kOpenQuestionsPerStep;
  }

  void Forward(int64_t server, std::vector<Question*> questions) {
    std::string request;
    protozero::pbf_writer out(request);
    out.add_string(v1::StepRequest::kGameFieldNumber, game_);
    for (const Question* question : questions) out.add_message(question->field, question->request);
    calls_->cluster->CallServer(
        server, kQuestionsCall, std::move(request),
        [self = shared_from_this(), questions = std::move(questions)](
            const absl::StatusOr<std::string>& reply) { self->NoteAnswers(questions, reply); });
  }

  // One thread at a time asks, so that answers which come at once do not deepen the stack.
  void Advance(MutexLock& lock) ABSL_NO_THREAD_SAFETY_ANALYSIS {
    if (std::exchange(asking_, true)) return;
    while (applied_ && !unsent_.empty()) {
      auto group = unsent_.extract(unsent_.begin());
      ++open_;
      lock.Unlock();
      Forward(group.key(), std::move(group.mapped()));
      lock.Lock();
    }
    while (MayAsk()) {
      Question& question = *unasked_.front();
      unasked_.pop_front();
      FailIfUnstored(question);
      if (!question.answer.ok()) continue;
      ++open_;
      lock.Unlock();
      calls_->by_field.at(question.field)(
          std::move(question.request),
          [self = shared_from_this(), &question](absl::StatusOr<std::string> answer) {
            self->NoteAnswer(question, std::move(answer));
          });
      lock.Lock();
    }
    asking_ = false;
    if (!applied_ || !acknowledged_ || open_ > 0) return;
    absl::StatusOr<std::string> response = Respond();
    lock.Unlock();
    reply_(std::move(response));
  }

  absl::StatusOr<std::string> Respond() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    for (Question& question : questions_) FailIfUnstored(question);
    const auto answered = [](const Question& question) { return question.answer.ok(); };
    if (!acks_.ok() &&
        (!PlayErrorOf(acks_.status()).retry() || std::ranges::none_of(questions_, answered)))
      return acks_.status();
    // A server that can do nothing says so in its status, which sends a client to another.
    const auto unavailable = [](const Question& question) {
      return absl::IsUnavailable(question.answer.status());
    };
    if (entry_players_.empty() && !questions_.empty() &&
        std::ranges::all_of(questions_, unavailable))
      return questions_.front().answer.status();
    // An IngestResponse reads as a StepResponse.
    std::string response = acks_.ok() ? *std::move(acks_) : "";
    protozero::pbf_writer out(response);
    if (!acks_.ok()) {
      const std::string failed = FailedPart(acks_.status());
      for (size_t i = 0; i < entry_players_.size(); ++i)
        out.add_message(v1::StepResponse::kSessionsFieldNumber, failed);
    }
    for (const Question& question : questions_) {
      out.add_message(question.field - 1, question.answer.ok()
                                              ? *question.answer
                                              : FailedPart(question.answer.status()));
    }
    return response;
  }

  const std::shared_ptr<const StepCalls> calls_;
  const Reply<std::string> reply_;
  std::string game_;
  // One for each entry. They are left empty if there are no questions.
  std::vector<std::string> entry_players_;
  // In the order of the reply. Once it is read, only a holder of the mutex changes an answer.
  std::vector<Question> questions_;

  Mutex mutex_;
  absl::StatusOr<std::string> acks_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, absl::Status> unstored_ ABSL_GUARDED_BY(mutex_);
  bool applied_ ABSL_GUARDED_BY(mutex_) = false;
  bool acknowledged_ ABSL_GUARDED_BY(mutex_) = false;
  bool asking_ ABSL_GUARDED_BY(mutex_) = false;
  // By the server that they go to together, and those that go alone, with the links last.
  std::map<int64_t, std::vector<Question*>> unsent_ ABSL_GUARDED_BY(mutex_);
  std::deque<Question*> unasked_ ABSL_GUARDED_BY(mutex_);
  size_t open_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t answer_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

UnaryHandler HandlerOver(const std::shared_ptr<const StepCalls>& calls) {
  return [calls](std::string bytes, Reply<std::string> reply) {
    std::make_shared<StepCall>(calls, std::move(reply))->Start(std::move(bytes));
  };
}

}  // namespace

UnaryHandler StepHandler(const Engine& engine, Cluster* cluster, IngestHandler ingest,
                         const MethodTable& methods) {
  const auto calls = std::make_shared<StepCalls>(StepCalls{engine, cluster, std::move(ingest)});
  const google::protobuf::Descriptor& request = *v1::StepRequest::descriptor();
  for (const Method& method : methods) {
    for (int i = 0; i < request.field_count(); ++i) {
      const google::protobuf::FieldDescriptor& field = *request.field(i);
      if (field.message_type() != method.descriptor->input_type()) continue;
      PV_CHECK(
          v1::StepResponse::descriptor()->FindFieldByNumber(field.number() - 1)->message_type() ==
          method.descriptor->output_type());
      calls->by_field[field.number()] = method.unary;
    }
  }
  if (cluster != nullptr) {
    StepCalls for_peers = *calls;
    for_peers.cluster = nullptr;
    cluster->Offer(kQuestionsCall, HandlerOver(std::make_shared<StepCalls>(std::move(for_peers))));
  }
  return HandlerOver(calls);
}

}  // namespace playvane
