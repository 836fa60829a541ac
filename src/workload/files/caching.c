/* SPDX-License-Identifier: MIT */
/* Empties or fills the cache before a phase that reads. "Cold" is only ever said with proof. */
#include "workload/files/caching.h"

#include "os/cache.h"

/* Direct I/O reads nothing from the cache, so filling that would only make the label wrong. */
static bool wants_warm(const struct actor *actor)
{
	return actor->config->cache == WANT_WARM && actor->config->io != IO_DIRECT;
}

void caching_begin(struct actor *actor, uint64_t largest)
{
	bool reads = wants_warm(actor) && actor->script->stores;

	actor->survey = (struct cache_survey){ .hidden = !actor->script->kernel };
	mover_configure(&actor->mover, (struct mover_setup){
					       .block_size = reads ? (uint32_t)min_u64(largest + 1, MIB) : 1,
					       .depth = 1,
				       });
}

static bool flush_file(struct actor *actor, uint64_t size)
{
	if (!mover_open_to_write(&actor->mover, DISPOSITION_OPEN, size))
		return false;
	mover_flush(&actor->mover);
	return mover_close(&actor->mover);
}

/* Past the mover, which would want to know what each block should hold. */
static bool read_file(struct actor *actor, uint64_t size)
{
	struct client *client = actor->client;
	struct io *io = &actor->mover.slots[0].io;

	for (io->offset = 0; io->offset < size && !client_aborted(client); io->offset += io->size) {
		struct call call = actor_begin(actor, OP_READ);

		io->size = (uint32_t)min_u64(size - io->offset, actor->mover.setup.block_size);
		io->write = false;
		io->discard = true;
		if (!actor_end(actor, &call, client->ops->transfer(client->session, io), 0))
			return false;
	}
	return true;
}

static void evict_and_survey(struct actor *actor, uint64_t size)
{
	int fd = actor->client->ops->descriptor(actor->mover.file);
	uint64_t resident = 0;

	client_watch(actor->client, CALL_EVICT);
	client_extend(actor->client, size);
	if (!wants_warm(actor))
		cache_evict(fd);
	if (!cache_resident(fd, size, &resident) || !cache_is_only_one(fd))
		actor->survey.hidden = true;
	client_unwatch(actor->client);
	actor->survey.file_bytes += size;
	actor->survey.resident_bytes += resident;
}

bool caching_file(struct actor *actor, uint64_t size)
{
	if (!actor->script->stores)
		return true;
	if (actor->unflushed && !flush_file(actor, size))
		return false;
	if (!actor->script->kernel && !wants_warm(actor))
		return true;
	if (!mover_open_to_read(&actor->mover))
		return false;

	bool good = !wants_warm(actor) || read_file(actor, size);

	if (good && actor->script->kernel)
		evict_and_survey(actor, size);
	return mover_close(&actor->mover) && good;
}

static enum cache_state judge(const struct actor *actor)
{
	const struct cache_survey *survey = &actor->survey;
	double resident = (double)survey->resident_bytes / (double)survey->file_bytes;

	if (resident >= 0.9)
		return CACHE_WARM;
	if (survey->hidden && wants_warm(actor))
		return CACHE_WARM;
	if (survey->hidden)
		return actor->just_made ? CACHE_JUST_WRITTEN : CACHE_UNVERIFIED;
	return resident <= 0.01 ? CACHE_COLD : CACHE_UNVERIFIED;
}

void caching_end(struct actor *actor)
{
	struct cache_evidence *evidence = &actor->script->evidence[actor->phase];

	actor->unflushed = false;
	if (!actor->script->stores)
		return;
	client_set_cache(actor->client, judge(actor));
	if (!actor->survey.hidden) {
		evidence->file_bytes += actor->survey.file_bytes;
		evidence->resident_bytes += actor->survey.resident_bytes;
	}
}

bool caching_only_file(struct actor *actor, uint64_t size)
{
	caching_begin(actor, size);
	if (!caching_file(actor, size))
		return false;
	caching_end(actor);
	return true;
}

void caching_again(struct actor *actor)
{
	struct client *client = actor->client;

	if (!actor->script->stores || wants_warm(actor))
		return;

	int fd = actor->script->kernel ? client->ops->descriptor(actor->mover.file) : -1;

	/* A server has just read the file, and mapped pages cannot be dropped. */
	if (fd < 0 || !cache_is_only_one(fd) || actor->config->io == IO_MMAP) {
		client_set_cache(client, CACHE_WARM);
	} else if (actor->config->io != IO_DIRECT) {
		client_watch(client, CALL_EVICT);
		cache_evict(fd);
		client_unwatch(client);
	}
}
