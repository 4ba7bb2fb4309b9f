#pragma once

#include "jobs/active_run.h"
#include "server/json.h"

// A job's settings as clients send them. Everything here throws ApiError or Error.
namespace lakelet::server {

// In version 2.0 a job can be one task, whose fields stand among the job's own.
bool IsSingleTask(const Json& settings);

// Checks the settings, and returns them with the defaults that the service adds.
Json CompleteSettings(Json settings);

// The settings after `jobs/update`.
Json UpdatedSettings(Json settings, const Json& request);

// For a run of the settings, with the parameters that `request` has, such as `job_parameters`.
jobs::Plan PlanOf(const Json& settings, const Json& request);

// The same for a stored job.
jobs::Plan PlanOfJob(const Json& job, const Json& request);

// The request that would start a run with the same parameters, under those of a repair.
Json RequestOfRepair(const jobs::Run& run, const Json& repair);

}  // namespace lakelet::server
