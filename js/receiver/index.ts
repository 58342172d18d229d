export { createReceiver } from './create';
export type {
  Handler,
  HandlerContext,
  Handlers,
  Outcome,
  OutcomeReport,
  QueryTx,
  Receiver,
  ReceiverOptions,
  SecretsRequest,
  Tenant,
  TenantRequest,
  UtiliaHandlers,
} from './types';
