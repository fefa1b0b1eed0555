#include "frontend/cuda/driver/cubin.h"

#include <ctype.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_SIZED = 4, ATTRIBUTE_REGISTERS = 0x2f };

/* Of the section .nv.info. In other formats, `size` is the value. */
struct attribute_header {
    uint8_t format, attribute;
    uint16_t size;
};

struct register_count {
    uint32_t symbol, registers;
};

static Elf_Data *find_section(Elf *elf, const char *wanted, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (name && !strcmp(name, wanted))
            return elf_getdata(section, NULL);
    }
    return NULL;
}

static bool is_identifier(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > name && !*end && !isdigit((unsigned char)*name);
}

static void describe(Elf *elf, FILE *ptx)
{
    GElf_Shdr info_header, symbols_header;
    const Elf_Data *info = find_section(elf, ".nv.info", &info_header);
    Elf_Data *symbols = find_section(elf, ".symtab", &symbols_header);
    struct attribute_header header;
    struct register_count count;
    for (size_t at = 0; info && info->d_buf && symbols && at + sizeof header + sizeof count <= info->d_size;
         at += sizeof header + (header.format == FORMAT_SIZED ? header.size : 0)) {
        memcpy(&header, (const char *)info->d_buf + at, sizeof header);
        memcpy(&count, (const char *)info->d_buf + at + sizeof header, sizeof count);
        GElf_Sym symbol;
        if (header.format != FORMAT_SIZED || header.attribute != ATTRIBUTE_REGISTERS ||
            !gelf_getsym(symbols, (int)count.symbol, &symbol))
            continue;
        const char *name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
        if (name && is_identifier(name))
            fprintf(ptx, ".pragma \"registers\" %s %u;\n", name, count.registers);
    }
}

/* libelf may write to the image that it is given. */
static void describe_cubin(const char *cubin, size_t size, FILE *ptx)
{
    char *copy = malloc(size);
    Elf *elf = copy && elf_version(EV_CURRENT) != EV_NONE ? elf_memory(memcpy(copy, cubin, size), size) : NULL;
    if (elf)
        describe(elf, ptx);
    elf_end(elf);
    free(copy);
}

bool cubin_append_registers(struct ptx_text *ptx, const void *image, size_t size, uint32_t level, struct diag *diag)
{
    size_t cubin_size, text_size;
    const char *cubin = image_find_cubin(image, size, level, &cubin_size);
    char *text = NULL;
    if (!cubin)
        return true;
    FILE *stream = open_memstream(&text, &text_size);
    if (stream)
        describe_cubin(cubin, cubin_size, stream);
    bool appended =
        stream && !fclose(stream) ? image_append_ptx(ptx, text, text_size, level, diag) : diag_no_memory(diag);
    free(text);
    return appended;
}
