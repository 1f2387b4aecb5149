/** For a failure that is an answer, and no fault of pawl's. Its stack would only fill a history with this machine's paths. */
export const withoutStack = <Failure extends Error>(failure: Failure) => Object.assign(failure, { stack: '' });
