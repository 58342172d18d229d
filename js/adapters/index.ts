export type { Adapters, HandleRequest, LambdaEvent, LambdaResult, Reply } from './types';
