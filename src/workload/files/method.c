/* SPDX-License-Identifier: MIT */
/* The methods of --io. stdio is the C library's own, with all its costs: it is here as a baseline. */
#include "workload/files/method.h"

#include "os/process.h"
#include "workload/files/actor.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_WINDOW_BYTES (16 * MIB)

static int descriptor_of(const struct mover *mover)
{
	return mover->actor->client->ops->descriptor(mover->file);
}

enum status method_refusal(struct mover *mover, const char *function)
{
	enum status status = errno == ENOSPC || errno == EDQUOT ? STATUS_NO_SPACE : STATUS_FAILED;

	error_errno(&mover->actor->client->session->detail, "%s", function);
	return status;
}

static enum status attach_stream(struct mover *mover)
{
	int fd = dup(descriptor_of(mover));

	mover->stream = fd < 0 ? NULL : fdopen(fd, mover->writable ? "r+" : "r");
	if (!mover->stream) {
		enum status status = method_refusal(mover, "fdopen");

		if (fd >= 0)
			close(fd);
		return status;
	}
	if (mover->stream_buffer)
		setvbuf(mover->stream, mover->stream_buffer, _IOFBF, mover->setup.buffer_size);
	mover->position = 0;
	mover->stream_writing = false;
	return STATUS_OK;
}

/* Touching a mapping past the end of its file kills the process, so the file gets its size first. */
static enum status attach_mapping(struct mover *mover)
{
	struct stat info;

	process_expect_bus_error();
	if (fstat(descriptor_of(mover), &info) != 0)
		return method_refusal(mover, "fstat");
	mover->map_limit = max_u64((uint64_t)info.st_size, mover->write_limit);
	if (mover->map_limit > (uint64_t)info.st_size &&
	    ftruncate(descriptor_of(mover), (off_t)mover->map_limit) != 0)
		return method_refusal(mover, "ftruncate");
	return STATUS_OK;
}

enum status method_attach(struct mover *mover)
{
	if (mover->setup.method == IO_STDIO)
		return attach_stream(mover);
	return mover->setup.method == IO_MMAP ? attach_mapping(mover) : STATUS_OK;
}

static void unmap(struct mover *mover)
{
	if (mover->map)
		munmap(mover->map, mover->map_size);
	mover->map = NULL;
	mover->map_size = 0;
}

enum status method_detach(struct mover *mover)
{
	FILE *stream = mover->stream;

	unmap(mover);
	mover->stream = NULL;
	return stream && fclose(stream) != 0 ? method_refusal(mover, "fclose") : STATUS_OK;
}

enum status method_push(struct mover *mover)
{
	if (mover->stream && mover->stream_writing && fflush(mover->stream) != 0)
		return method_refusal(mover, "fflush");
	if (mover->map && msync(mover->map, mover->map_size, MS_ASYNC) != 0)
		return method_refusal(mover, "msync");
	return STATUS_OK;
}

enum status method_trim(struct mover *mover, uint64_t size)
{
	if (mover->setup.method != IO_MMAP && mover->setup.method != IO_DIRECT)
		return STATUS_OK;
	unmap(mover);
	mover->map_limit = size;
	return ftruncate(descriptor_of(mover), (off_t)size) == 0 ? STATUS_OK
								 : method_refusal(mover, "ftruncate");
}

/* Only a window is mapped at a time, so that memory does not grow with the file. */
static enum status move_window(struct mover *mover, uint64_t offset)
{
	uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t wanted = mover->setup.buffer_size ? mover->setup.buffer_size : USUAL_WINDOW_BYTES;
	uint64_t window = (wanted + page_size - 1) / page_size * page_size, start = offset - offset % window;
	size_t size = (size_t)min_u64(window, mover->map_limit - start);

	unmap(mover);

	void *map = mmap(NULL, size, PROT_READ | (mover->writable ? PROT_WRITE : 0), MAP_SHARED,
			 descriptor_of(mover), (off_t)start);

	if (map == MAP_FAILED)
		return method_refusal(mover, "mmap");
	mover->map = map;
	mover->map_offset = start;
	mover->map_size = size;
	return STATUS_OK;
}

enum status method_view(struct mover *mover, uint64_t offset, uint8_t **data, size_t *size)
{
	enum status status = STATUS_OK;

	*data = NULL;
	*size = 0;
	if (offset >= mover->map_limit)
		return STATUS_OK;
	if (offset < mover->map_offset || offset - mover->map_offset >= mover->map_size)
		status = move_window(mover, offset);
	if (status == STATUS_OK) {
		*data = mover->map + (offset - mover->map_offset);
		*size = mover->map_size - (size_t)(offset - mover->map_offset);
	}
	return status;
}

static enum status transfer_mapped(struct mover *mover, struct io *io)
{
	while (io->done < io->size) {
		uint8_t *mapped, *own = (uint8_t *)io->data + io->done;
		size_t size;
		enum status status = method_view(mover, io->offset + io->done, &mapped, &size);

		if (!size)
			return status;
		size = (size_t)min_u64(size, io->size - io->done);
		memcpy(io->write ? mapped : own, io->write ? own : mapped, size);
		io->done += (uint32_t)size;
	}
	return STATUS_OK;
}

static uint32_t stream_characters(FILE *stream, uint8_t *data, uint32_t size, bool write)
{
	uint32_t done = 0;

	if (write)
		while (done < size && putc(data[done], stream) != EOF)
			done++;
	else
		for (int c; done < size && (c = getc(stream)) != EOF; done++)
			data[done] = (uint8_t)c;
	return done;
}

static uint32_t stream_pieces(FILE *stream, uint8_t *data, uint32_t size, bool write, uint32_t piece_size)
{
	uint32_t done = 0;

	while (done < size) {
		size_t length = (size_t)min_u64(size - done, piece_size);
		size_t moved = write ? fwrite(data + done, 1, length, stream)
				     : fread(data + done, 1, length, stream);

		done += (uint32_t)moved;
		if (moved < length)
			break;
	}
	return done;
}

static enum status transfer_streamed(struct mover *mover, struct io *io)
{
	uint32_t piece_size = mover->setup.piece_size ? mover->setup.piece_size : io->size;
	/* C wants a seek between reading and writing. */
	bool turning = io->write != mover->stream_writing;

	if ((turning || io->offset != mover->position) &&
	    fseeko(mover->stream, (off_t)io->offset, SEEK_SET) != 0)
		return method_refusal(mover, "fseek");
	io->done = piece_size == 1 ? stream_characters(mover->stream, io->data, io->size, io->write)
				   : stream_pieces(mover->stream, io->data, io->size, io->write, piece_size);
	mover->position = io->offset + io->done;
	mover->stream_writing = io->write;
	return ferror(mover->stream) ? method_refusal(mover, io->write ? "fwrite" : "fread") : STATUS_OK;
}

/* Where there is no stdio: handles the bytes one by one, as a program with a buffer of its own does. */
static void handle_characters(volatile uint8_t *data, uint32_t size)
{
	for (uint32_t i = 0; i < size; i++)
		data[i] = data[i];
}

void method_transfer(struct mover *mover, struct io *io)
{
	struct client *client = mover->actor->client;

	if (mover->setup.method == IO_STDIO) {
		io->status = transfer_streamed(mover, io);
	} else if (mover->setup.method == IO_MMAP) {
		io->status = transfer_mapped(mover, io);
	} else {
		io->status = client->ops->transfer(client->session, io);
		if (mover->setup.piece_size == 1)
			handle_characters(io->data, io->done);
	}
}
