#include <windows.h>

#include <algorithm>
#include <array>
#include <utility>

#include "client/sdk/spool_directory.h"

namespace playvane::sdk {
namespace {

// Windows cannot lock a directory, so a client holds this file in it open and shares it with none.
constexpr wchar_t kLockName[] = L"playvane.lock";
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

struct CloseFile {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using File = std::unique_ptr<void, CloseFile>;

// Empty if `text` is not UTF-8.
std::wstring Wide(const std::string& text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, wide.data(), size));
  return wide;
}

std::string Utf8(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                  text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

std::string SystemFailure(const char* call) {
  const DWORD error = GetLastError();
  std::array<wchar_t, 512> message{};
  FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      nullptr, error, 0, message.data(), static_cast<DWORD>(message.size()), nullptr);
  return std::string(call) + ": " + Utf8(message.data()) + "(error " + std::to_string(error) + ")";
}

// Null after a failure. Child processes do not inherit it.
File OpenPath(const std::wstring& path, DWORD access, DWORD creation, DWORD share = kShareAll,
              DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  const HANDLE handle = CreateFileW(path.c_str(), access, share, nullptr, creation, flags, nullptr);
  return File(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

// Absolute, as a game may change its working directory, and in the form that has no limit of 260
// characters. It ends in a backslash. Empty after a failure.
std::wstring ExtendedPath(const std::wstring& path) {
  constexpr DWORD kMaxPath = 32'768;
  std::wstring full(kMaxPath, L'\0');
  const DWORD size = GetFullPathNameW(path.c_str(), kMaxPath, full.data(), nullptr);
  if (size == 0 || size >= kMaxPath) return {};
  full.resize(size);
  if (!full.ends_with(L'\\')) full += L'\\';
  if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

class WindowsDirectory final : public SpoolDirectory {
 public:
  WindowsDirectory(std::wstring path, File lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string List(std::vector<std::string>& names) override {
    WIN32_FIND_DATAW entry{};
    const HANDLE search = FindFirstFileW((path_ + L'*').c_str(), &entry);
    if (search == INVALID_HANDLE_VALUE) return SystemFailure("FindFirstFile");
    do {
      if ((entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0) {
        names.push_back(Utf8(entry.cFileName));
      }
    } while (FindNextFileW(search, &entry));
    std::string error = GetLastError() == ERROR_NO_MORE_FILES ? "" : SystemFailure("FindNextFile");
    FindClose(search);
    return error;
  }

  std::string Read(const std::string& name, std::string& bytes) override {
    const File file = OpenPath(PathOf(name), GENERIC_READ, OPEN_EXISTING);
    if (!file) return SystemFailure("CreateFile");
    std::array<char, 16'384> buffer{};
    for (DWORD count = 0;
         ReadFile(file.get(), buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr);) {
      if (count == 0) return {};
      bytes.append(buffer.data(), count);
    }
    return SystemFailure("ReadFile");
  }

  std::string Append(const std::string& name, std::string_view bytes) override {
    if (name != tail_name_) {
      File file = OpenPath(PathOf(name), GENERIC_WRITE, CREATE_NEW);
      if (!file) return SystemFailure("CreateFile");
      tail_ = std::move(file);
      tail_name_ = name;
    }
    for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
      const auto size = static_cast<DWORD>(std::min<size_t>(bytes.size(), MAXDWORD));
      if (!WriteFile(tail_.get(), bytes.data(), size, &count, nullptr)) {
        return SystemFailure("WriteFile");
      }
    }
    return {};
  }

  // This commits the file's entry in its directory too.
  std::string Sync(const std::string& name) override {
    const File file = OpenPath(PathOf(name), GENERIC_WRITE, OPEN_EXISTING);
    if (!file) return SystemFailure("CreateFile");
    return FlushFileBuffers(file.get()) ? "" : SystemFailure("FlushFileBuffers");
  }

  std::string Remove(const std::string& name) override {
    if (name == tail_name_) {
      tail_.reset();
      tail_name_.clear();
    }
    const std::wstring path = PathOf(name);
    const bool gone = DeleteFileW(path.c_str()) || GetLastError() == ERROR_FILE_NOT_FOUND;
    return gone ? "" : SystemFailure("DeleteFile");
  }

 private:
  std::wstring PathOf(const std::string& name) const { return path_ + Wide(name); }

  const std::wstring path_;
  const File lock_;
  // The file that was last appended to.
  File tail_;
  std::string tail_name_;
};

}  // namespace

std::unique_ptr<SpoolDirectory> OpenSystemDirectory(const std::string& path, std::string& error) {
  const std::wstring wide = Wide(path);
  const std::wstring full = wide.empty() ? L"" : ExtendedPath(wide);
  if (full.empty()) {
    error = wide.empty() ? "its path is not UTF-8" : "its path is not valid";
    return nullptr;
  }
  // The first few parts, such as a drive, cannot be made. So only the last one's failure counts.
  for (size_t end = full.find(L'\\', 4); end != std::wstring::npos;
       end = full.find(L'\\', end + 1)) {
    const std::wstring part = full.substr(0, end + 1);
    const bool exists = GetFileAttributesW(part.c_str()) != INVALID_FILE_ATTRIBUTES ||
                        CreateDirectoryW(part.c_str(), nullptr) ||
                        GetLastError() == ERROR_ALREADY_EXISTS;
    error = exists ? "" : SystemFailure("CreateDirectory");
  }
  if (!error.empty()) return nullptr;

  const std::wstring lock_path = full + kLockName;
  File lock =
      OpenPath(lock_path, GENERIC_WRITE, OPEN_ALWAYS, /*share=*/0, FILE_FLAG_DELETE_ON_CLOSE);
  if (lock) return std::make_unique<WindowsDirectory>(full, std::move(lock));
  error = GetLastError() == ERROR_SHARING_VIOLATION ? "another client has it"
                                                    : SystemFailure("CreateFile");
  return nullptr;
}

}  // namespace playvane::sdk
