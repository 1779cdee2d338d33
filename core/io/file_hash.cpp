#include "core/io/file_hash.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>
#include <vector>

#include "core/image/text.h"

namespace parfocal {

std::string file_sha256(const std::filesystem::path& path, const Monitor& monitor) {
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    bool sound = context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1;
    std::ifstream file(path, std::ios::binary);
    std::vector<char> block(1 << 20);
    while (sound && file) {
        monitor.check();
        file.read(block.data(), std::ssize(block));
        sound = EVP_DigestUpdate(context.get(), block.data(), static_cast<std::size_t>(file.gcount())) == 1;
    }
    std::array<unsigned char, 32> digest{};
    if (!sound || !file.eof() || EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1)
        throw Error(Fault::File, fmt::format("{} could not be read to its end.", to_utf8(path)),
                    "Check the disk that it is on.");
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace parfocal
